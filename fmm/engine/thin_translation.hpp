// M2L through thin factors, for expansions that are too long for a matrix at each offset.
//
// A source's expansion goes to a few columns once for all eight mirror images of an offset: each parity's
// part is kept apart, and the parts are then added with each image's signs. The second factor is an ordinary
// term.
#pragma once

#include "fmm/engine/device_operators.hpp"
#include "fmm/engine/translations.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Real>
struct ThinStorage {
  Buffer<Real> multipoles[2];
  Buffer<Real> locals[2];
  Buffer<Real> by_parity;
  Buffer<Real> images;
};

/// From the columns of each parity to those of each reflection. With a complex kernel, each part's row is
/// arranged so that a real product with the second factor gives that part.
template <class Real>
void reflect_columns(Device& device, const Rows<Real>& by_parity, const Rows<Real>& images, int rank,
                     bool complex) {
  constexpr int stretch = Device::runs_behind ? 1 : 16;
  const int length = images.length;
  const int parts = images.parts;
  const int stretches = divide_up(complex ? rank : length, stretch);
  const auto reflect = [=] FARFIELD_DEVICE(int index) {
    const int64_t box = index / stretches;
    const int first = index % stretches * stretch;
    const int count = std::min(stretch, (complex ? rank : length) - first);
    for (int part = 0; part < parts; ++part) {
      const Real* own = by_parity.data + (box * parts + part) * 8 * length + first;
      const Real* other = own + (1 - 2 * part) * 8 * length + rank;
      Real values[8][stretch] = {};
      FARFIELD_UNROLL
      for (int parity = 0; parity < 8; ++parity) {
        for (int step = 0; step < count; ++step) {
          const Real crossed = complex ? other[parity * length + step] : 0;
          values[parity][step] = own[parity * length + step] + (part == 0 ? -crossed : crossed);
        }
      }
      FARFIELD_UNROLL
      for (int pair = 0; pair < 12; ++pair) {
        const int apart = 1 << pair / 4;
        const int plain = pair % 4 / apart * 2 * apart + pair % 4 % apart;
        for (int step = 0; step < stretch; ++step) {
          const Real mirrored = values[plain + apart][step];
          values[plain + apart][step] = values[plain][step] - mirrored;
          values[plain][step] += mirrored;
        }
      }
      FARFIELD_UNROLL
      for (int reflection = 0; reflection < 8; ++reflection) {
        Real* row = images.data + ((8 * box + reflection) * parts + part) * length + first;
        for (int step = 0; step < count; ++step) row[step] = values[reflection][step];
        for (int step = 0; step < count && complex; ++step)
          row[(1 - 2 * part) * length + rank + step] =
              part == 0 ? values[reflection][step] : -values[reflection][step];
      }
    }
  };
  device.for_each("reflect columns", {(images.count - 1) / 8 * stretches}, reflect, Weight::heavy);
}

/// Adds one set's far field to the `locals` of the children of `parents`.
template <class Real>
void translate_thinly(const Translator<Real>& translate, const OperatorView<Real>& operators, Routing parents,
                      const Rows<Real>& multipoles, const Rows<Real>& locals, ThinStorage<Real>& storage) {
  Device& device = translate.device;
  const int boxes = multipoles.count - 1;
  const int parts = multipoles.parts;
  // Every part is a row of its own, to the tables that treat them alike.
  const auto flat = [&](Real* data, int length) { return Rows<Real>{data, 0, boxes * parts + 1, length}; };
  const Routing each{Route::row_by_row, {boxes * parts}};
  const int length = multipoles.length;

  Rows<Real> turned[3] = {multipoles};
  Rows<Real> sums[3] = {locals};
  for (int turn = 1; turn < 3; ++turn) {
    turned[turn] = multipoles.in(device, storage.multipoles[turn - 1]).clear(device);
    sums[turn] = locals.in(device, storage.locals[turn - 1]).clear(device);
    translate(operators.tables[turn_multipole], each, flat(turned[turn - 1].data, length),
              flat(turned[turn].data, length));
  }
  parents.route = Route::from_images;
  for (int index = 0; index < std::ssize(operators.factors); ++index) {
    const ThinTerm term = operators.factors[index];
    const Rows<Real> by_parity = flat(nullptr, 8 * term.length).in(device, storage.by_parity);
    const Rows<Real> images = Rows<Real>{nullptr, multipoles.first, 8 * boxes + 1, term.length, parts}
                                  .in(device, storage.images)
                                  .clear(device);
    for (parents.turns = 0; parents.turns < term.turns && term.rank > 0; ++parents.turns) {
      translate(operators.tables[first_factor + 2 * index], each, flat(turned[parents.turns].data, length),
                by_parity.clear(device));
      reflect_columns(device, by_parity, images, term.rank, operators.complex);
      translate(operators.tables[first_factor + 2 * index + 1], parents, images, sums[parents.turns]);
    }
  }
  for (int turn = 2; turn > 0; --turn)
    translate(operators.tables[turn_local_back], each, flat(sums[turn].data, length),
              flat(sums[turn - 1].data, length));
}

}  // namespace farfield::FARFIELD_BACKEND
