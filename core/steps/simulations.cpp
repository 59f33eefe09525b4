// Steps that advance a cloth or particles. The user says where the state is read and written, as in a fetch.
#include "core/expr/printer.hpp"
#include "core/sim/simulated_data.hpp"
#include "core/steps/parameters.hpp"

namespace texscope::steps {
namespace {

constexpr std::int64_t max_elements = 1 << 26;

/// Leaves the body as the reads' declarations, followed by the writes.
void parse_accesses(Step& step, Kernel& kernel) {
  constexpr int write_count = 2;
  const int read_count = kernel.simulation->read_count();
  const std::span<const std::string> reads = step.items("read");
  const std::span<const std::string> writes = step.items("write");
  if (std::ssize(reads) != read_count) {
    step.fail("read", read_count == 2 ? "`read` is a list of two: the position and the velocity"
                                      : "`read` is a list of three: the position, the velocity and the material");
  }
  if (writes.size() != write_count) step.fail("write", "`write` is a list of two: the position and the velocity");
  ContextScope scope(step.interpreter(), Context::kernel);
  Parser parser(kernel, scope, true);
  std::vector<Statement> body(read_count + write_count);
  for (int i = 0; i < read_count; ++i) {
    const bool written = i < write_count;
    parser.read_and_write({"read", i, reads[i]}, {"write", written ? i : 0, written ? writes[i] : "value"});
    std::vector<Statement>& pair = kernel.body.back().children;
    const Type wanted = Type::number(Scalar::f32, written ? 4 : 2);
    if (const Type given = pair[0].nodes[0].type; given != wanted)
      step.fail("read", fmt::format("this gives a {}, and has to give a {}", name_of(given), name_of(wanted)), i);
    body[i] = std::move(pair[0]);
    if (written) body[read_count + i] = std::move(pair[1]);
  }
  kernel.body = std::move(body);
}

template <bool cloth>
void simulate(Step& step) {
  const Table defaults{.at = step.table().at};
  const Table* const named = sim::physics_table(step);
  Step physics(step.interpreter(), named != nullptr ? *named : defaults, data_spec());
  const Extent first = step.has("threads") || named != nullptr ? Extent{} : step.like().size;
  const Extent size = step.extent(
      "threads", named != nullptr ? sim::simulated_size(physics) : Extent{first.width, cloth ? first.height : 1});
  if (size.count() > max_elements)
    step.fail("threads", fmt::format("{} is above texscope's limit of {}", to_string(size), max_elements));
  const auto kernel = std::make_shared<Kernel>();
  kernel->simulation = std::make_shared<sim::Simulation>(sim::read_simulation(physics, cloth, size));
  try {
    parse_accesses(step, *kernel);
    // The blocks only have to cover the threads. The GPU chooses its own.
    constexpr std::int64_t side = 32;
    step.emit(Launch{.kernel = kernel,
                     .source = print_storage(*kernel),
                     .entry = step.table().name,
                     .arguments = parameters_of(*kernel),
                     .threads = size,
                     .grid = {(size.width + side - 1) / side, (size.height + side - 1) / side},
                     .block = {side, cloth ? side : 1},
                     .stream = step.stream().value_or(Id::none)});
  } catch (const ExpressionError& error) {
    step.fail(error, *kernel);
  }
}

}  // namespace

std::vector<Parameter> simulation_parameters() {
  const auto real = [](const char* key, const char* help, const char* assumed) {
    return of_kind(ValueKind::real, key, help).optional(assumed);
  };
  return {
      choice("simulate", {"cloth", "particles"},
             "Makes the values those of `start` after `steps` steps of this physics.")
          .optional("none"),
      of_kind(ValueKind::data, "start",
              "The float4 positions, and perhaps velocities in a second slice (cloth) or row (particles). A node's w "
              "is its inverse mass, with 0 for a pin; a sphere's is its radius.")
          .optional("none"),
      of_kind(ValueKind::data, "material", "Each sphere's inverse mass and grip, as float2.").optional("1 and 1"),
      choice("kept_as", {"float", "half"},
             "What the positions and the velocities are rounded to between steps: one type, or a list of two.")
          .list(2)
          .optional("half where the step's `write` calls __float2half"),
      integer("steps", "", "How many time steps.").optional("1"),
      real("time_step", "The length of one.", "0.002 for cloth, 0.5 for particles"),
      real("gravity", "The acceleration towards -y.", "9.81 for cloth, 0.0003 for particles"),
      real("spring", "The strength of the springs to the four neighbours, or of a contact.", "0.3, or 0.5"),
      real("shear", "The strength of the diagonal springs, or the friction across a contact.", "0.1"),
      real("damping", "The damping between neighbours, or in a contact.", "0.05, or 0.02"),
      real("radius", "That of the sphere in the cloth's way, or of the largest particle.", "0, or 1/64"),
      real("bend", "Cloth: the strength of the springs that skip a node.", "0.02"),
      real("spacing", "Cloth: the rest length between neighbours.", "what makes it 2 wide"),
      real("wind", "Cloth: the air's speed along z.", "0"),
      real("drag", "Cloth: how fast it takes on the air's speed.", "2"),
      real("sphere", "Cloth: the centre of the sphere.", "0").list(3),
      flag("pass_through", "Cloth: only reads and stores, which leaves the shape alone."),
      real("wall_damping", "Particles: multiplies the velocity into a wall.", "-0.5")};
}

void add_simulation_steps(Catalogue& catalogue) {
  const Parameter physics = of_kind(ValueKind::data, "physics", "The data set with `simulate` that has the parameters.")
                                .optional("the first that fits, or else the default parameters");
  const Parameter write =
      of_kind(ValueKind::expression, "write", "Where the new position and velocity go, each as in a fetch.").list(2);
  catalogue.group("Simulations");
  catalogue.add(
      "cloth", "One time step of a mass-spring sheet. A node also reads its neighbours, at their x and y.",
      {physics, integer("threads", "", "The nodes in x and y.").list(2).fit("those of `start`"),
       of_kind(ValueKind::expression, "read", "The float4 position and velocity of the node at x and y.").list(2),
       write, stream()},
      simulate<true>);
  catalogue.add(
      "particles", "One time step of colliding spheres. All are read before any is written, so it may work in place.",
      {physics, integer("threads", "", "How many spheres.").fit("those of `start`"),
       of_kind(ValueKind::expression, "read", "Sphere x's float4 position and velocity, and its float2 material.")
           .list(3),
       write, stream()},
      simulate<false>);
}

}  // namespace texscope::steps
