// Gmsh's MSH 2 and 4.1, as text or binary. In version 2 an element carries its physical group. In version 4
// it belongs to an entity, which lists its groups.
#include "fmm/io/mesh/formats.hpp"
#include "fmm/io/mesh/gmsh_tables.hpp"
#include "fmm/io/mesh/scanner.hpp"
#include "fmm/io/text.hpp"

namespace farfield::io {
namespace {

class GmshReader {
 public:
  GmshReader(std::string_view contents, MeshParts& parts)
      : in_(contents, Scanner::Mode::words), parts_(parts) {}

  void read() {
    read_names_ahead();
    while (in_.next_line()) {
      const std::string_view heading = in_.word();
      const std::string section = lower_case(heading);
      if (!section.starts_with('$'))
        in_.refuse("expected a section such as $Nodes, but found " + excerpt(heading));
      const std::string end = std::string("$End").append(heading.substr(1));
      in_.skip_line();
      if (section == "$meshformat") {
        read_format();
      } else if (version_ == 0 && section != "$comments") {
        in_.refuse("the file does not start with $MeshFormat; save it as version 4.1 or 2.2");
      } else if (section == "$nodes") {
        version_ == 2 ? read_nodes_2() : read_nodes_4();
        if (!tags_.sort()) in_.refuse("two nodes have the same number");
      } else if (section == "$parametricnodes") {
        in_.refuse(
            "parametric nodes are read in version 4.1 only; save that, or turn off Mesh.SaveParametric");
      } else if (section == "$elements") {
        version_ == 2 ? read_elements_2() : read_elements_4();
      } else if (section == "$entities" || section == "$partitionedentities") {
        read_entities(section != "$entities");
      } else {
        in_.skip_bytes(in_.rest().find(end), excerpt(end).c_str());
      }
      in_.set_mode(Scanner::Mode::words);
      in_.expect(end);
    }
  }

 private:
  using Tagged = std::pair<std::int64_t, std::int64_t>;  ///< A dimension, and a tag within it.
  struct Entity {
    std::vector<std::int64_t> physicals;
    bool between_partitions = false;
  };

  void read_format() {
    const std::string_view version = in_.word();
    if (!is_one_of(version, "2 2.0 2.1 2.2 4.1")) {
      in_.refuse("the version is " + excerpt(version) + "; save the mesh as version 4.1 or 2.2");
    }
    version_ = version[0] - '0';
    const bool binary = in_.integer("the file type") != 0;
    const std::int64_t width = in_.integer("the data size");
    if (!binary) return;
    if (width != 8 && (width != 4 || version_ == 2)) in_.refuse("the data size must be 8");
    size_type_ = element_type(width == 8 ? "u8" : "u4");
    in_.skip_line();
    data_mode_ = in_.rest().starts_with('\1') ? Scanner::Mode::little_endian : Scanner::Mode::big_endian;
    in_.set_mode(data_mode_);
    if (in_.integer("the byte-order mark") != 1) in_.refuse("the mark of the byte order is not 1");
  }

  /// The names are text in any file, and some writers put them after the elements.
  void read_names_ahead() {
    constexpr std::string_view keyword = "\n$PhysicalNames";
    const std::size_t at = in_.rest().find(keyword);
    if (at == std::string_view::npos) return;
    Scanner ahead = in_;
    ahead.skip_bytes(at + keyword.size(), "the names");
    for (std::size_t count = ahead.count("the count of names", 4); count > 0; --count) {
      const Tagged group = {ahead.integer("a group's dimension"), ahead.integer("a group's number")};
      std::string_view name = ahead.skip_line();
      if (name.size() > 1 && name.starts_with('"') && name.ends_with('"'))
        name = name.substr(1, name.size() - 2);
      if (!name.empty()) names_[group] = name;
    }
  }

  void read_entities(bool partitioned) {
    in_.set_mode(data_mode_);
    if (partitioned) {
      in_.skip(1, "the count of partitions", size_type_);
      in_.skip(2 * count("the count of ghost entities"), "the ghost entities", int32_type);
    }
    std::array<std::size_t, 4> counts{};
    for (std::size_t& entities : counts) entities = count("the count of entities");
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (std::size_t i = 0; i < counts[dimension]; ++i) {
        Entity& entity = entities_[{dimension, in_.integer("an entity's number")}] = {};
        if (partitioned) {
          entity.between_partitions = in_.integer("the dimension of an entity's parent") > dimension;
          in_.skip(1, "an entity's parent", int32_type);
          in_.skip(count("an entity's count of partitions"), "an entity's partitions", int32_type);
        }
        in_.skip(dimension == 0 ? 3 : 6, "an entity's bounds");
        entity.physicals.resize(count("an entity's count of groups"));
        for (std::int64_t& physical : entity.physicals) physical = in_.integer("an entity's group");
        if (dimension > 0)
          in_.skip(count("the size of an entity's boundary"), "an entity's boundary", int32_type);
      }
    }
  }

  /// Version 2 gives a section's count as text, even in a binary file.
  std::size_t start_section_2(const char* what) {
    const std::size_t items = in_.count(what, 8);
    in_.skip_line();
    in_.set_mode(data_mode_);
    return items;
  }

  std::size_t start_blocks_4() {
    in_.set_mode(data_mode_);
    const std::size_t blocks = count("the count of blocks");
    count("the count of nodes or elements");
    in_.skip(2, "the range of numbers", size_type_);
    return blocks;
  }

  void read_nodes_2() {
    for (std::size_t left = start_section_2("the count of nodes"); left > 0; --left) {
      tags_.add(in_.integer("a node's number"));
      parts_.vertices.push_back(in_.point());
    }
  }

  void read_nodes_4() {
    for (std::size_t blocks = start_blocks_4(); blocks > 0; --blocks) {
      const std::int64_t dimension = in_.integer("a block's dimension");
      in_.skip(1, "a block's entity", int32_type);
      const std::size_t parameters = in_.integer("a block's kind") != 0 ? dimension : 0;
      const std::size_t nodes = count("a block's count of nodes");
      for (std::size_t node = 0; node < nodes; ++node) tags_.add(in_.integer("a node's number", size_type_));
      for (std::size_t node = 0; node < nodes; ++node) {
        parts_.vertices.push_back(in_.point());
        in_.skip(parameters, "a node's parameters");
      }
    }
  }

  /// In binary, elements of one type come in runs under one head.
  void read_elements_2() {
    Tagged entered = {0, 0};
    for (std::size_t left = start_section_2("the count of elements"); left > 0;) {
      if (!in_.binary()) in_.integer("an element's number");
      const GmshType type = read_type();
      const std::size_t run = in_.binary() ? in_.count("a count of elements", 8) : 1;
      const std::size_t labels = in_.count("an element's count of tags", 2);
      if (run > left) in_.refuse("there are more elements than the section counts");
      left -= run;
      for (std::size_t element = 0; element < run; ++element) {
        if (in_.binary()) in_.skip(1, "an element's number", int32_type);
        const Tagged group = {is_solid(type.shape) ? 3 : 2,
                              labels > 0 ? in_.integer("an element's group") : 0};
        if (labels > 0) in_.skip(labels - 1, "an element's tags", int32_type);
        if (group != entered) enter_groups(group.first, {&group.second, 1});
        entered = group;
        read_corners(type, int32_type);
      }
    }
  }

  void read_elements_4() {
    for (std::size_t blocks = start_blocks_4(); blocks > 0; --blocks) {
      const Tagged owner = {in_.integer("a block's dimension"), in_.integer("a block's entity")};
      const Entity& entity = entities_[owner];
      GmshType type = read_type();
      if (entity.between_partitions) type.shape = Shape::other;
      enter_groups(owner.first, entity.physicals);
      for (std::size_t left = count("a block's count of elements"); left > 0; --left) {
        in_.integer("an element's number", size_type_);
        read_corners(type, size_type_);
      }
    }
  }

  GmshType read_type() {
    const std::int64_t number = in_.integer("an element's type");
    for (const GmshType& type : gmsh_types) {
      if (type.number == number) return type;
    }
    in_.refuse("elements of type " + std::to_string(number) + " are not read; mesh with an order of 1 or 2");
  }

  void read_corners(const GmshType& type, const ElementType& tag_type) {
    std::array<int, 8> corners{};
    for (std::size_t corner = 0; corner < corners_of(type.shape); ++corner) {
      const std::int64_t tag = in_.integer("an element's node", tag_type);
      corners[corner] = tags_.find(tag);
      if (corners[corner] < 0)
        in_.refuse("an element names node " + std::to_string(tag) + ", which does not exist");
    }
    in_.skip(type.nodes - corners_of(type.shape), "an element's node", tag_type);
    parts_.add_cell(type.shape, corners);
  }

  /// A group's number is negative where it takes the entity reversed, and 0 for no group.
  void enter_groups(std::int64_t dimension, std::span<const std::int64_t> physicals) {
    std::vector<std::string> names;
    for (const std::int64_t physical : physicals) {
      const auto named = names_.find({dimension, std::abs(physical)});
      if (named != names_.end()) {
        names.push_back(named->second);
      } else if (physical != 0) {
        names.push_back(std::to_string(std::abs(physical)));
      }
    }
    parts_.enter_groups(names);
  }

  std::size_t count(const char* what) { return in_.count(what, 2, size_type_); }

  Scanner in_;
  MeshParts& parts_;
  int version_ = 0;
  Scanner::Mode data_mode_ = Scanner::Mode::words;
  ElementType size_type_ = element_type("u8");
  NodeTags tags_;
  std::map<Tagged, std::string> names_;
  std::map<Tagged, Entity> entities_;
};

}  // namespace

void read_gmsh(std::string_view contents, MeshParts& parts) { GmshReader(contents, parts).read(); }

}  // namespace farfield::io
