// The GL functions that the recorder stands in for: storage, uploads, downloads and draws.
#include "kernels/watch/gl_state.hpp"
#include "kernels/watch/looks.hpp"

namespace texscope::watch {
namespace {

using What = GlName::What;

/// Runs `note` for a call of the program's own, in a context that can be asked.
template <class Note>
void noting(Note note) {
  if (Inside::depth > 0) return;
  const Inside inside;
  if (can_ask_gl()) note();
}

/// The same, for what matters only to registered objects.
template <class Note>
void noting_use(Note note) {
  if (any_registered()) noting(note);
}

Head from(const char* function) { return {.site = current_site(function)}; }

void stored(const char* function, const GlName& object, GLenum format = 0, GLenum pixel_type = 0) {
  if (object.number == 0) return;
  const Head head = from(function);
  record(head, GlStorage{object, format, pixel_type});
  if (is_registered(object)) record(head, ask_about(object));
}

void used(const char* function, const GlName& object, bool writes) {
  if (is_registered(object)) record(from(function), GlUse{object, word(writes)});
}

struct Pixels {
  const void* pointer;
  Triple size;
  GLenum format;
  GLenum type;
};

Triple sides(GLsizei width, GLsizei height, GLsizei depth = 1) { return {word(width), word(height), word(depth)}; }

/// Returns whether the pixels are in a registered buffer.
bool transferred(const char* function, const Pixels& pixels, bool packs) {
  const GlName buffer = bound_to(packs ? GL_PIXEL_PACK_BUFFER : GL_PIXEL_UNPACK_BUFFER);
  if (!is_registered(buffer)) return false;
  record(from(function), GlPixelTransfer{buffer, word(packs), word(pixels.pointer), pixels.size, pixels.format,
                                         pixels.type, word(gl_integer(packs ? GL_PACK_ALIGNMENT : GL_UNPACK_ALIGNMENT)),
                                         word(gl_integer(packs ? GL_PACK_ROW_LENGTH : GL_UNPACK_ROW_LENGTH))});
  return true;
}

void uploaded(const char* function, const GlName& texture, const Pixels& pixels) {
  const bool from_cuda = transferred(function, pixels, false);
  used(function, texture, true);
  if (from_cuda) note_fed(texture);
}

void specified(const char* function, GLenum target, GLint level, GLint format, const Pixels& pixels) {
  if (transferred(function, pixels, false)) note_fed(bound_to(target));
  if (level == 0) stored(function, bound_to(target), format, pixels.type);
}

void downloaded(const char* function, const GlName& texture) {
  used(function, texture, false);
  used(function, bound_to(GL_PIXEL_PACK_BUFFER), true);
}

void deleted(const char* function, What what, GLsizei count, const GLuint* numbers) {
  for (GLsizei i = 0; i < count; ++i) {
    const GlName object = named(what, numbers[i]);
    if (!is_registered(object) && !is_fed(object)) continue;
    record(from(function), GlDelete{object});
    note_deletion(object);
  }
}

void drawn(const char* function, GLint first = 0, GLsizei count = 0) { record_draw(function, first, count, true); }

void swapped() {
  count_frame();
  record({}, Frame{});
}

}  // namespace

// clang-format off
// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses, bugprone-lambda-function-name)

// `note` has the function's name as `self`. STORAGE notes a call after it, and USE before it.
#define STORAGE(name, parameters, arguments, note) \
  extern "C" void name parameters { REAL(name) arguments; noting([&, self = #name] { note; }); }
#define USE(name, parameters, arguments, note) \
  extern "C" auto name parameters -> decltype(::name arguments) { \
    noting_use([&, self = #name] { note; }); return REAL(name) arguments; }

using E = GLenum;
using I = GLint;
using U = GLuint;
using N = GLsizei;
using Data = const void*;

STORAGE(glBufferData, (E target, GLsizeiptr n, Data data, E usage), (target, n, data, usage), stored(self, bound_to(target)))
STORAGE(glBufferStorage, (E target, GLsizeiptr n, Data data, GLbitfield flags), (target, n, data, flags),
        stored(self, bound_to(target)))
STORAGE(glNamedBufferData, (U id, GLsizeiptr n, Data data, E usage), (id, n, data, usage),
        stored(self, named(What::buffer, id)))
STORAGE(glNamedBufferStorage, (U id, GLsizeiptr n, Data data, GLbitfield flags), (id, n, data, flags),
        stored(self, named(What::buffer, id)))
STORAGE(glTexImage1D, (E target, I level, I internal, N w, I border, E format, E type, Data data),
        (target, level, internal, w, border, format, type, data),
        specified(self, target, level, internal, {data, sides(w, 1), format, type}))
STORAGE(glTexImage2D, (E target, I level, I internal, N w, N h, I border, E format, E type, Data data),
        (target, level, internal, w, h, border, format, type, data),
        specified(self, target, level, internal, {data, sides(w, h), format, type}))
STORAGE(glTexImage3D, (E target, I level, I internal, N w, N h, N d, I border, E format, E type, Data data),
        (target, level, internal, w, h, d, border, format, type, data),
        specified(self, target, level, internal, {data, sides(w, h, d), format, type}))
STORAGE(glTexStorage2D, (E target, N levels, E internal, N w, N h), (target, levels, internal, w, h),
        stored(self, bound_to(target), internal))
STORAGE(glTexStorage3D, (E target, N levels, E internal, N w, N h, N d), (target, levels, internal, w, h, d),
        stored(self, bound_to(target), internal))
STORAGE(glTextureStorage2D, (U id, N levels, E internal, N w, N h), (id, levels, internal, w, h),
        stored(self, named(What::texture, id), internal))
STORAGE(glTextureStorage3D, (U id, N levels, E internal, N w, N h, N d), (id, levels, internal, w, h, d),
        stored(self, named(What::texture, id), internal))
STORAGE(glRenderbufferStorage, (E target, E internal, N w, N h), (target, internal, w, h),
        stored(self, bound_to(target), internal))
STORAGE(glNamedRenderbufferStorage, (U id, E internal, N w, N h), (id, internal, w, h),
        stored(self, named(What::renderbuffer, id), internal))

USE(glDeleteBuffers, (N n, const U* ids), (n, ids), deleted(self, What::buffer, n, ids))
USE(glDeleteTextures, (N n, const U* ids), (n, ids), deleted(self, What::texture, n, ids))
USE(glDeleteRenderbuffers, (N n, const U* ids), (n, ids), deleted(self, What::renderbuffer, n, ids))

USE(glBufferSubData, (E target, GLintptr at, GLsizeiptr n, Data data), (target, at, n, data),
    used(self, bound_to(target), true))
USE(glNamedBufferSubData, (U id, GLintptr at, GLsizeiptr n, Data data), (id, at, n, data),
    used(self, named(What::buffer, id), true))
USE(glGetBufferSubData, (E target, GLintptr at, GLsizeiptr n, void* data), (target, at, n, data),
    used(self, bound_to(target), false))
USE(glGetNamedBufferSubData, (U id, GLintptr at, GLsizeiptr n, void* data), (id, at, n, data),
    used(self, named(What::buffer, id), false))
USE(glMapBuffer, (E target, E access), (target, access), used(self, bound_to(target), access != GL_READ_ONLY))
USE(glMapBufferRange, (E target, GLintptr at, GLsizeiptr n, GLbitfield access), (target, at, n, access),
    used(self, bound_to(target), (access & GL_MAP_WRITE_BIT) != 0))
USE(glTexSubImage2D, (E target, I level, I x, I y, N w, N h, E format, E type, Data data),
    (target, level, x, y, w, h, format, type, data), uploaded(self, bound_to(target), {data, sides(w, h), format, type}))
USE(glTexSubImage3D, (E target, I level, I x, I y, I z, N w, N h, N d, E format, E type, Data data),
    (target, level, x, y, z, w, h, d, format, type, data),
    uploaded(self, bound_to(target), {data, sides(w, h, d), format, type}))
USE(glTextureSubImage2D, (U id, I level, I x, I y, N w, N h, E format, E type, Data data),
    (id, level, x, y, w, h, format, type, data), uploaded(self, named(What::texture, id), {data, sides(w, h), format, type}))
USE(glGenerateMipmap, (E target), (target), used(self, bound_to(target), false))
USE(glGetTexImage, (E target, I level, E format, E type, void* data), (target, level, format, type, data),
    downloaded(self, bound_to(target)))
USE(glGetTextureImage, (U id, I level, E format, E type, N n, void* data), (id, level, format, type, n, data),
    downloaded(self, named(What::texture, id)))
USE(glDrawPixels, (N w, N h, E format, E type, Data data), (w, h, format, type, data),
    transferred(self, {data, sides(w, h), format, type}, false))
USE(glReadPixels, (I x, I y, N w, N h, E format, E type, void* data), (x, y, w, h, format, type, data),
    record_attachment(from(self), GL_READ_FRAMEBUFFER); transferred(self, {data, sides(w, h), format, type}, true))
USE(glBlitFramebuffer, (I x0, I y0, I x1, I y1, I u0, I v0, I u1, I v1, GLbitfield mask, E filter),
    (x0, y0, x1, y1, u0, v0, u1, v1, mask, filter),
    record_attachment(from(self), GL_READ_FRAMEBUFFER); record_attachment(from(self), GL_DRAW_FRAMEBUFFER))

USE(glBegin, (E mode), (mode), record_draw(self, 0, 0, false))
USE(glDrawArrays, (E mode, I first, N n), (mode, first, n), drawn(self, first, n))
USE(glDrawArraysInstanced, (E mode, I first, N n, N copies), (mode, first, n, copies), drawn(self, first, n))
USE(glDrawArraysIndirect, (E mode, Data command), (mode, command), drawn(self))
USE(glDrawElements, (E mode, N n, E type, Data indices), (mode, n, type, indices), drawn(self))
USE(glDrawElementsInstanced, (E mode, N n, E type, Data indices, N copies), (mode, n, type, indices, copies), drawn(self))
USE(glDrawElementsBaseVertex, (E mode, N n, E type, Data indices, I base), (mode, n, type, indices, base), drawn(self))
USE(glDrawElementsIndirect, (E mode, E type, Data command), (mode, type, command), drawn(self))
USE(glDrawRangeElements, (E mode, U start, U end, N n, E type, Data indices), (mode, start, end, n, type, indices),
    drawn(self))

USE(glFinish, (), (), record(from(self), GlFinish{}))
USE(glClientWaitSync, (GLsync fence, GLbitfield flags, GLuint64 limit), (fence, flags, limit),
    record(from(self), GlFinish{}))
// clang-format on

extern "C" void glXSwapBuffers(void* display, unsigned long drawable) {
  REAL_AS(decltype(&glXSwapBuffers), glXSwapBuffers)(display, drawable);
  swapped();
}

extern "C" unsigned eglSwapBuffers(void* display, void* surface) {
  const unsigned result = REAL_AS(decltype(&eglSwapBuffers), eglSwapBuffers)(display, surface);
  swapped();
  return result;
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses, bugprone-lambda-function-name)

}  // namespace texscope::watch
