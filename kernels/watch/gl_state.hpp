// Asks GL about registered objects. Every query is one that can't fail, so the program's GL errors stay its own, and
// none binds anything. They need direct state access, which every driver with CUDA interop has.
#pragma once

#include "kernels/watch/gl_library.hpp"
#include "kernels/watch/recorder.hpp"

namespace texscope::watch {

/// 0 for none.
Word current_gl_context();
/// Whether the thread has a context that takes the queries.
bool can_ask_gl();
bool has_fixed_functions();

GLint gl_integer(GLenum what);
/// The object that a target or a binding point has. Its number is 0 for none, and for a target that is not known.
GlName bound_to(GLenum target);
GlName named(GlName::What what, GLuint number);

GlObjectFacts ask_about(const GlName& object);
/// Records the renderer and the object.
void describe_before_registration(Head head, const GlName& object);

void note_registration(Word handle, const GlName& object);
void note_mapped(Word registration, bool mapped);
void note_deletion(const GlName& object);
/// Whether it has been, at any time since it was made.
bool is_registered(const GlName& object);
/// A texture that gets its pixels from a registered buffer: how it is sampled matters too.
void note_fed(const GlName& texture);
bool is_fed(const GlName& texture);
bool any_registered();
bool any_mapped();

/// Records how a draw uses registered objects. `count` is 0 where the vertices are not known.
void record_draw(const char* function, GLint first, GLsizei count, bool takes_vertices);
/// Records a use of the registered object that is attached to the framebuffer, if there is one.
void record_attachment(const Head& head, GLenum framebuffer);

}  // namespace texscope::watch
