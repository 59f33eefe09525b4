// Asks GL about its context and about registered objects.
#include "kernels/watch/gl_state.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

namespace texscope::watch {
namespace {

using What = GlName::What;

struct Registered {
  std::mutex mutex;
  std::set<GlName> objects;
  std::set<GlName> fed;
  std::set<Word> mapped;
  std::atomic<bool> any;
};

struct Abilities {
  Word context = 0;
  bool can_ask = false;
  bool fixed_functions = false;
};

std::string_view gl_text(GLenum what) {
  const GLubyte* text = REAL(glGetString) == nullptr ? nullptr : REAL(glGetString)(what);
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

bool has_extension(std::string_view name) {
  for (GLint index = gl_integer(GL_NUM_EXTENSIONS); index-- > 0;) {
    if (name == reinterpret_cast<const char*>(REAL(glGetStringi)(GL_EXTENSIONS, index))) return true;
  }
  return false;
}

const Abilities& abilities() {
  static thread_local Abilities known;
  const Word context = current_gl_context();
  if (context == known.context) return known;
  known = {context};
  // OpenGL ES starts with a letter.
  const std::string_view version = context == 0 ? "" : gl_text(GL_VERSION);
  if (version < "3.2" || version > "9") return known;
  known.can_ask = version >= "4.5" || has_extension("GL_ARB_direct_state_access");
  // NVIDIA's driver names no profile for a context that was made without asking for one, as GLUT's is.
  known.fixed_functions = (gl_integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) == 0 &&
                          (gl_integer(GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT) == 0;
  return known;
}

void ask_about_texture(GLuint texture, GlObjectFacts& facts) {
  const auto parameter = [&](GLenum what) {
    GLint value = 0;
    REAL(glGetTextureParameteriv)(texture, what, &value);
    return word(value);
  };
  const auto of_level = [&](int level, GLenum what) {
    GLint value = 0;
    REAL(glGetTextureLevelParameteriv)(texture, level, what, &value);
    return word(value);
  };
  facts.format = of_level(0, GL_TEXTURE_INTERNAL_FORMAT);
  facts.size = {of_level(0, GL_TEXTURE_WIDTH), of_level(0, GL_TEXTURE_HEIGHT), of_level(0, GL_TEXTURE_DEPTH)};
  // A buffer texture takes no other query.
  if (of_level(0, GL_TEXTURE_BUFFER_DATA_STORE_BINDING) != 0 || facts.size[0] == 0) return;
  facts.target = parameter(GL_TEXTURE_TARGET);
  facts.immutable_levels = parameter(GL_TEXTURE_IMMUTABLE_LEVELS);
  facts.levels = 1;
  const bool is_3d = facts.target == GL_TEXTURE_3D;
  if (!is_3d && facts.target != GL_TEXTURE_2D && facts.target != GL_TEXTURE_2D_ARRAY &&
      facts.target != GL_TEXTURE_CUBE_MAP)
    return;
  const Word longest = std::max({facts.size[0], facts.size[1], is_3d ? facts.size[2] : 1});
  for (int level = 1; longest >> level != 0; ++level) {
    if (of_level(level, GL_TEXTURE_WIDTH) == std::max<Word>(facts.size[0] >> level, 1) &&
        of_level(level, GL_TEXTURE_HEIGHT) == std::max<Word>(facts.size[1] >> level, 1))
      facts.levels |= Word{1} << level;
  }
}

}  // namespace

Word current_gl_context() {
  using Current = void* (*)();
  static std::atomic<Current> glx;
  static std::atomic<Current> egl;
  const auto ask = [](const std::atomic<Current>& current) { return current == nullptr ? 0 : word(current.load()()); };
  if (const Word context = ask(glx) | ask(egl)) return context;
  glx = REAL_AS(Current, glXGetCurrentContext);
  egl = REAL_AS(Current, eglGetCurrentContext);
  return ask(glx) | ask(egl);
}

bool can_ask_gl() { return abilities().can_ask; }
bool has_fixed_functions() { return abilities().fixed_functions; }

GLint gl_integer(GLenum what) {
  GLint value = 0;
  REAL(glGetIntegerv)(what, &value);
  return value;
}

GlName named(What what, GLuint number) { return {current_gl_context(), what, number}; }

GlName bound_to(GLenum target) {
  struct Binding {
    GLenum target;
    GLenum query;
    What what = What::texture;
  };
  constexpr std::array<Binding, 17> bindings = {{
      {GL_TEXTURE_1D, GL_TEXTURE_BINDING_1D},
      {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
      {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D},
      {GL_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE},
      {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
      {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
      {GL_TEXTURE_CUBE_MAP_POSITIVE_X, GL_TEXTURE_BINDING_CUBE_MAP},
      {GL_RENDERBUFFER, GL_RENDERBUFFER_BINDING, What::renderbuffer},
      {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING, What::buffer},
      {GL_ELEMENT_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER_BINDING, What::buffer},
      {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING, What::buffer},
      {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING, What::buffer},
      {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, What::buffer},
      {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, What::buffer},
      {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER_BINDING, What::buffer},
      {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING, What::buffer},
      {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING, What::buffer},
  }};
  const auto* binding = std::ranges::find(bindings, target, &Binding::target);
  return binding == bindings.end() ? GlName{} : named(binding->what, gl_integer(binding->query));
}

GlObjectFacts ask_about(const GlName& object) {
  GlObjectFacts facts{object};
  const auto number = static_cast<GLuint>(object.number);
  if (object.what == What::texture) {
    facts.exists = REAL(glIsTexture)(number);
    if (facts.exists != 0) ask_about_texture(number, facts);
  } else if (object.what == What::buffer) {
    facts.exists = REAL(glIsBuffer)(number);
    GLint64 size_bytes = 0;
    if (facts.exists != 0) REAL(glGetNamedBufferParameteri64v)(number, GL_BUFFER_SIZE, &size_bytes);
    facts.size = {word(size_bytes), 1, 1};
  } else if (REAL(glIsRenderbuffer)(number) == GL_TRUE) {
    const auto parameter = [&](GLenum what) {
      GLint value = 0;
      REAL(glGetNamedRenderbufferParameteriv)(number, what, &value);
      return word(value);
    };
    facts = {object,
             1,
             GL_RENDERBUFFER,
             parameter(GL_RENDERBUFFER_INTERNAL_FORMAT),
             Triple{parameter(GL_RENDERBUFFER_WIDTH), parameter(GL_RENDERBUFFER_HEIGHT), 1},
             1};
  }
  return facts;
}

void describe_before_registration(Head head, const GlName& object) {
  if (object.context == 0) return;
  head.phase = Phase::returned;
  record(head, GlContextFacts{word(gl_text(GL_VENDOR).starts_with("NVIDIA"))}, bytes_of(gl_text(GL_RENDERER)));
  if (can_ask_gl()) record(head, ask_about(object));
}

void note_registration(Word handle, const GlName& object) {
  auto& all = lasting<Registered>();
  const std::scoped_lock lock(all.mutex);
  all.objects.insert(object);
  all.mapped.erase(handle);
  all.any = true;
}

void note_mapped(Word registration, bool mapped) {
  auto& all = lasting<Registered>();
  const std::scoped_lock lock(all.mutex);
  all.mapped.erase(registration);
  if (mapped) all.mapped.insert(registration);
}

void note_deletion(const GlName& object) {
  auto& all = lasting<Registered>();
  const std::scoped_lock lock(all.mutex);
  all.objects.erase(object);
  all.fed.erase(object);
}

bool is_registered(const GlName& object) {
  auto& all = lasting<Registered>();
  const std::scoped_lock lock(all.mutex);
  return all.objects.contains(object);
}

void note_fed(const GlName& texture) {
  auto& all = lasting<Registered>();
  const std::scoped_lock lock(all.mutex);
  if (texture.number != 0) all.fed.insert(texture);
}

bool is_fed(const GlName& texture) {
  auto& all = lasting<Registered>();
  const std::scoped_lock lock(all.mutex);
  return all.fed.contains(texture);
}

bool any_registered() { return lasting<Registered>().any; }

bool any_mapped() {
  auto& all = lasting<Registered>();
  const std::scoped_lock lock(all.mutex);
  return !all.mapped.empty();
}

}  // namespace texscope::watch
