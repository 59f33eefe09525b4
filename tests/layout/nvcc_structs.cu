// Structs that nvcc compiles, and that the tests read as text.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <array>

#include "tests/layout/nvcc_structs.hpp"

// NOLINTBEGIN: the structs are written in the many ways that people write them.
// clang-format off
#define CODE_AND_TEXT(name, ...) __VA_ARGS__ const char* const name = #__VA_ARGS__;

namespace texscope::test::compiled {

#if CUDART_VERSION < 13000  // These came with CUDA 13.
using double4_16a = double4;
struct alignas(32) ulonglong4_32a { unsigned long long x, y, z, w; };
#endif

CODE_AND_TEXT(usual,
  struct Sphere { float3 center; float radius; float2 uv; };
  struct Mixed { char tag; float4 color; short3 s; uchar4 c; double d; bool b; int2 i; char2 e; ushort4 u; char z; };
  struct Wide { char a; double3 b; char c; double4_16a d; char e; ulonglong4_32a f; long2 g; char h; longlong1 i; };
  struct Halves { char a; half b; __half2 c; char d; __nv_bfloat162 e; __nv_bfloat16 f; dim3 g; };
  struct Words { unsigned char a; long long int b; short unsigned c; const signed d = 0; std::uint16_t e; size_t f; };
  struct Pointers { char a; const float* __restrict__ b, c = 0; void (*f)(int); struct Unknown* u; int (*rows)[7]; char z; };
  constexpr int lights = 3;
  enum { corners = lights + 1, more };
  enum class Kind : unsigned char { a, b };
  enum Big { none, huge = 1LL << 40 };
  struct Arrays { Kind k[lights]; Sphere s[2][corners / 2]; Big big; char pad[sizeof(Sphere) % 7 + (more << 1)]; std::array<short, lights> z; };
  struct __align__(16) Aligned { float x, y, z; };
  struct alignas(64) Members { char a; alignas(32) char b; __align__(8) short c; char d __attribute__((aligned(4))); alignas(double) char e; };
  typedef struct { char a; Aligned b; char c; } Typedefed, *TypedefedPointer;
  typedef struct { float x; } __align__(32) AlignedAfter;
  typedef float Quad[4] __attribute__((aligned(16)));
  struct WithQuad { char a; Quad q; };
  typedef float Row[3];
  using Rows = Row[2];
  struct Aliases { char a; Rows m; TypedefedPointer p; char z; };
  struct Anonymous { char a; union { float4 v; struct { float x, y; }; char raw[17]; }; struct { short q; } named; };
  union Either { char a[5]; int b; };
  struct __attribute__((packed)) Packed { char a; int b; double c; short d; };
  struct PackedMember { char a; int b __attribute__((packed)); char c; };
  struct PackedAligned { char a; int b; } __attribute__((packed, aligned(4)));
  namespace sim { namespace detail { struct Cell { static constexpr int n = 5; short v[n]; }; }
    class Body {
     public:
      __host__ __device__ Body() : mass{1}, cell() {}
      __device__ float twice() const { return 2 * mass; }
      bool operator<(const Body& other) const { return mass < other.mass; }
      float operator()(int) const { return mass; }
      template <class T> T as() const { return T(mass); }
      static int count;
      float mass;
      detail::Cell cell;
      char flags[detail::Cell::n];
    };
  }
)

CODE_AND_TEXT(derived,
  struct Empty {};
  struct AfterEmpty : Empty { int z; };
  struct PlainBase { double a; char b; };
  struct AfterPlain : PlainBase { char z; };
  struct Constructed { Constructed() {} double a; char b; };
  struct AfterConstructed : public Constructed { char z; };
  struct Initialized { double a = 1; char b; };
  struct AfterInitialized : Initialized { char z; };
  class Hidden { protected: double a; char b; };
  struct AfterHidden : Hidden { char z; };
  struct Grandchild : AfterPlain { char y; };
  struct AfterVector : float3 { float z2; };
  struct AfterAligned : Aligned { float w; };
  struct WithHalf { float a; half b; };
  struct AfterHalf : WithHalf { char z; };
)

#pragma GCC diagnostic ignored "-Wpacked-not-aligned"
#pragma pack(push, 2)
CODE_AND_TEXT(packed_to_two, struct Two { char a; double b; char c; float4 d; char e; };)
#pragma pack(pop)
// clang-format on
// NOLINTEND

}  // namespace texscope::test::compiled

#define COMPILED(Struct, path)                                                                                 \
  [] {                                                                                                         \
    const Struct value{};                                                                                      \
    return CompiledStruct{#Struct, sizeof value, alignof(Struct), #path,                                       \
                          reinterpret_cast<const char*>(&value.path) - reinterpret_cast<const char*>(&value)}; \
  }()

namespace texscope::test {

using namespace compiled;

std::string compiled_source() {
  return std::string("#pragma pack(push, 2)\n") + packed_to_two + "\n#pragma pack(pop)\n" + usual + "\n" + derived;
}

std::vector<CompiledStruct> compiled_structs() {
  return {COMPILED(Sphere, uv.y),
          COMPILED(Mixed, z),
          COMPILED(Wide, i.x),
          COMPILED(Halves, g.z),
          COMPILED(Words, f),
          COMPILED(Pointers, z),
          COMPILED(Arrays, z[2]),
          COMPILED(Arrays, s[1][0].radius),
          COMPILED(Aligned, z),
          COMPILED(Members, e),
          COMPILED(Typedefed, c),
          COMPILED(AlignedAfter, x),
          COMPILED(Aliases, m[1][2]),
          COMPILED(Anonymous, y),
          COMPILED(Anonymous, named.q),
          COMPILED(Either, b),
          COMPILED(WithQuad, q[3]),
          COMPILED(Packed, d),
          COMPILED(PackedMember, c),
          COMPILED(PackedAligned, b),
          COMPILED(sim::Body, flags[4]),
          COMPILED(AfterEmpty, z),
          COMPILED(AfterPlain, z),
          COMPILED(AfterConstructed, z),
          COMPILED(AfterInitialized, z),
          COMPILED(AfterHidden, z),
          COMPILED(Grandchild, y),
          COMPILED(AfterVector, z2),
          COMPILED(AfterAligned, w),
          COMPILED(AfterHalf, z),
          COMPILED(Two, e)};
}

}  // namespace texscope::test
