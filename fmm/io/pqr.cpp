// PQR: ATOM and HETATM records that end in a residue number, x, y, z, charge and radius.
//
// Programs disagree on the widths and on the chain column, and fixed widths run together. So a record is
// read from its end, where every program writes the same fields.
#include <algorithm>
#include <array>

#include "fmm/io/number.hpp"
#include "fmm/io/readers.hpp"
#include "fmm/io/rows.hpp"

namespace farfield::io {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::array<std::string_view, 5> field_names = {"x", "y", "z", "the charge", "the radius"};

constexpr std::string_view other_records =
    "REMARK TER END ENDMDL MODEL CONECT MASTER HEADER TITLE COMPND SOURCE KEYWDS EXPDTA AUTHOR REVDAT JRNL "
    "DBREF SEQADV SEQRES MODRES HET HETNAM HETSYN FORMUL HELIX SHEET TURN SSBOND LINK CISPEP SITE CRYST "
    "ORIGX SCALE MTRIX ANISOU SIGATM SIGUIJ CAVEAT NUMMDL MDLTYP OBSLTE SPLIT SPRSDE USER";

// The letters only, since a serial number may follow without a space: HETATM10001.
std::string_view record_name(std::string_view line) {
  line = trim(line);
  return line.substr(0, std::find_if_not(line.begin(), line.end(), is_letter) - line.begin());
}

bool is_atom(std::string_view line) {
  const std::string_view name = record_name(line);
  return name == "ATOM" || name.starts_with("HETATM");
}

bool is_other_record(std::string_view line) {
  return !is_atom(line) && (holds_nothing(line) || is_one_of(record_name(line), other_records));
}

// Takes the last field off the line. Fields that run together part before a minus sign or, like
// 1000.1232000.456, so that both have as many decimals.
std::string_view take_last_field(std::string_view& line) {
  while (!line.empty() && is_blank(line.back())) line.remove_suffix(1);
  std::size_t begin = line.size();
  std::size_t point = npos;
  while (begin > 0 && !is_blank(line[begin - 1])) {
    const char c = line[--begin];
    if (c == '-' && begin > 0 && begin + 1 < line.size() && is_digit(line[begin - 1])) break;
    if (c != '.') continue;
    const std::size_t parting = point == npos ? npos : begin + (line.size() - point);
    if (parting < point) {
      begin = parting;
      break;
    }
    point = begin;
  }
  const std::string_view field = line.substr(begin);
  line.remove_suffix(field.size());
  return field;
}

bool is_element(std::string_view field) {
  return !field.empty() && field.size() <= 4 && is_letter(field[0]) && !resembles_number(field);
}

// 52, or with a chain before it or an insertion code after it: A1052, 52B.
bool is_residue_number(std::string_view field) {
  return std::any_of(field.begin(), field.end(), is_digit) && field.find('.') == npos;
}

std::size_t decimals(std::string_view field) {
  const std::size_t point = field.find('.');
  return point == npos ? 0 : field.size() - point - 1;
}

std::array<double, 5> parse_atom(const Line& line) {
  if (!is_atom(line.text)) {
    refuse(line, excerpt(trim(line.text)) + " is not a PQR record; is the file damaged or cut short? " +
                     "Put REMARK before a line that is not an atom");
  }
  std::string_view rest = line.text;
  std::array<std::string_view, 5> fields;
  fields[4] = take_last_field(rest);
  if (is_element(fields[4])) fields[4] = take_last_field(rest);
  for (int field = 3; field >= 0; --field) fields[field] = take_last_field(rest);
  const std::string_view residue = take_last_field(rest);

  // Where a field is missing, the residue number moves into the place of x, and a name such as TP3 or a
  // numbered chain may pass for it.
  const bool shifted = decimals(fields[0]) == 0 && decimals(fields[1]) > 0 && decimals(fields[2]) > 0 &&
                       (!parse_number(residue) || (decimals(fields[1]) == 3 && decimals(fields[2]) == 3));
  if (!is_residue_number(residue) || shifted) {
    refuse(line,
           "the record does not end in a residue number, x, y, z, charge and radius; is the file cut "
           "short, or a value missing?");
  }
  std::array<double, 5> values{};
  for (std::size_t field = 0; field < fields.size(); ++field) {
    const std::optional<double> number = parse_number(fields[field]);
    if (!number) refuse(line, std::string(field_names[field]) + " " + why_no_number(fields[field]));
    values[field] = *number;
  }
  return values;
}

// Titles may stand above the first atom, but not a line with an atom's worth of numbers.
Line find_first_atom(Lines lines) {
  while (const auto line = lines.next()) {
    if (is_other_record(line->text)) continue;
    const std::vector<std::string_view> words = split_words(line->text, " \t");
    if (is_atom(line->text) || std::count_if(words.begin(), words.end(), resembles_number) >= 4) return *line;
  }
  refuse("has no ATOM or HETATM records, so it is not a PQR file");
}

// The models of an ensemble lie on top of each other, and their sum means nothing.
void check_single_model(std::string_view atoms, std::size_t first_line) {
  const std::size_t model = atoms.find("\nMODEL");
  if (model == npos) return;
  const std::size_t number = first_line + 1 + std::count(atoms.begin(), atoms.begin() + model, '\n');
  refuse(Line{{}, number}, "a second MODEL starts here; keep one model in the file");
}

}  // namespace

std::string_view first_atom_record(std::string_view text) {
  Lines lines(text);
  while (const auto line = lines.next()) {
    if (!is_atom(line->text)) continue;
    const std::string_view serial = trim(trim(line->text).substr(record_name(line->text).size()));
    if (!serial.empty() && is_digit(serial[0])) return line->text;
  }
  return {};
}

bool is_pdb_record(std::string_view record) {
  return record.size() >= 66 && record[50] == '.' && record[57] == '.' && record[63] == '.' &&
         (record.size() == 66 || record[66] == ' ');
}

Particles read_pqr(std::string_view text, const Crew& crew) {
  const Line first = find_first_atom(Lines(text));
  parse_atom(first);  // A wrong file fails before any allocation.
  const Lines atoms = Lines(text).from(first);
  check_single_model(atoms.rest(), first.number);
  const Rows rows(atoms, is_other_record, crew);

  Particles particles;
  particles.format = "pqr";
  particles.columns = "x, y, z, charge, radius (ignored)";
  particles.positions.resize(3 * rows.size());
  particles.charges.resize(rows.size());
  rows.for_each([&](const Line& line, std::size_t row) {
    const std::array<double, 5> values = parse_atom(line);
    std::copy_n(values.begin(), 3, &particles.positions[3 * row]);
    particles.charges[row] = values[3];
  });
  return particles;
}

}  // namespace farfield::io
