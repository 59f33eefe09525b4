// Lets a hot loop use wide vectors on the processors that have them.
#pragma once

/// Before a function's definition: it is compiled twice, with all that it calls, and the processor decides which one
/// runs. Both give the same bits. It must not throw. Clang can't combine the two attributes.
#if defined(__x86_64__) && !defined(__clang__)
#define TEXSCOPE_VECTORIZED [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define TEXSCOPE_VECTORIZED
#endif
