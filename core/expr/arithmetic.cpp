// Arithmetic on many lanes at once.
#include "core/expr/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace texscope {
namespace {

/// The GPU's single-precision arithmetic gives one NaN, whatever went in.
template <class T>
Word rounded(T value) {
  if constexpr (std::is_same_v<T, float>)
    return value != value ? 0x7fffffff : to_word(value);  // NOLINT(misc-redundant-expression)
  return to_word(value);
}

/// The GPU saturates at 32 or 64 bits, and a narrower type keeps the low bits of that.
template <class To, class From>
To truncated(From value) {
  using Wide = std::conditional_t<(sizeof(To) >= 4), To, std::conditional_t<std::is_signed_v<To>, int, unsigned>>;
  using Limits = std::numeric_limits<Wide>;
  if (std::isnan(value)) return sizeof(To) == 8 ? static_cast<To>(Word{1} << 63) : 0;
  if (value >= static_cast<From>(Limits::max())) return static_cast<To>(Limits::max());
  return static_cast<To>(static_cast<Wide>(std::max(value, static_cast<From>(Limits::min()))));
}

/// Calls `visitor` for the types that arithmetic is done in.
template <class Visitor>
void visit_promoted(Scalar scalar, Visitor&& visitor) {
  visit_scalar(scalar, [&]<class T>(T zero) {
    if constexpr (sizeof(T) >= 4) visitor(zero);
  });
}

template <class T>
struct Computation {
  const Node& node;
  const std::array<const Word*, 3>& operands;
  Word* results;
  Lanes lanes;

  /// Integers wrap, so they are computed as unsigned.
  using Wrapping =
      typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, std::type_identity<T>>::type;

  template <class Operation>
  void each(Operation operation) const {
    const Word* const first = operands[0];
    const Word* const second = operands[1] != nullptr ? operands[1] : first;
    Word* const out = results;
    for (int i = 0, count = lanes.count; i < count; ++i) {
      out[i] = rounded(operation(from_word<T>(first[i]), from_word<T>(second[i])));
    }
  }

  template <class Operation>
  void wrapping(Operation operation) const {
    each([&](T a, T b) { return static_cast<T>(operation(static_cast<Wrapping>(a), static_cast<Wrapping>(b))); });
  }

  template <class Test>
  void refuse(const char* message, Test test) const {
    for (int i = 0; i < lanes.count; ++i) {
      if (lanes.active(i) && test(operands[0][i], operands[1][i]))
        throw ExpressionError(message, node.text, node.children[1].begin);
    }
  }

  static T least(T a, T b) {
    if constexpr (std::is_integral_v<T>) {
      return std::min(a, b);
    } else {
      return a == b && std::signbit(b) ? b : std::fmin(a, b);
    }
  }

  static T most(T a, T b) {
    if constexpr (std::is_integral_v<T>) {
      return std::max(a, b);
    } else {
      return a == b && std::signbit(a) ? b : std::fmax(a, b);
    }
  }

  static T quotient(T a, T b) {
    if (std::is_signed_v<T> && b == static_cast<T>(-1)) return static_cast<T>(-static_cast<Wrapping>(a));
    return std::is_integral_v<T> && b == 0 ? 0 : a / b;
  }

  void integer_operator() const
    requires std::is_integral_v<T>
  {
    constexpr Word bits = 8 * sizeof(T);
    if (node.op == Op::shift_left || node.op == Op::shift_right) {
      refuse("this shift is negative, or as wide as the type", [](Word, Word count) { return count >= bits; });
    }
    switch (node.op) {
      case Op::remainder:
        return each([](T a, T b) { return static_cast<T>(a - static_cast<Wrapping>(quotient(a, b)) * b); });
      case Op::shift_left: return wrapping([](auto a, auto b) { return a << (b & (bits - 1)); });
      case Op::shift_right: return each([](T a, T b) { return a >> (b & (bits - 1)); });
      case Op::bit_and: return each(std::bit_and<T>());
      case Op::bit_xor: return each(std::bit_xor<T>());
      case Op::bit_or: return each(std::bit_or<T>());
      default: return each([](T a, T) { return static_cast<T>(~a); });
    }
  }

  void real_function(Function function) const
    requires std::is_floating_point_v<T>
  {
    switch (function) {
      case Function::floor: return each([](T a, T) { return std::floor(a); });
      case Function::ceil: return each([](T a, T) { return std::ceil(a); });
      case Function::rint: return each([](T a, T) { return std::nearbyint(a); });
      case Function::trunc: return each([](T a, T) { return std::trunc(a); });
      case Function::sqrt: return each([](T a, T) { return std::sqrt(a); });
      case Function::saturate: return each([](T a, T) { return a > 0 ? std::min<T>(a, 1) : 0; });
      case Function::sin: return each([](T a, T) { return std::sin(a); });
      case Function::cos: return each([](T a, T) { return std::cos(a); });
      case Function::exp: return each([](T a, T) { return std::exp(a); });
      case Function::log: return each([](T a, T) { return std::log(a); });
      case Function::pow: return each([](T a, T b) { return std::pow(a, b); });
      case Function::fmod: return each([](T a, T b) { return std::fmod(a, b); });
      default: return each([](T a, T) { return std::isnan(a) ? from_word<Half>(0x7fff) : static_cast<Half>(a); });
    }
  }

  void function(Function function) const {
    const auto blocks = [](T a, T b) {
      return static_cast<Wrapping>(quotient(static_cast<T>(static_cast<Wrapping>(a) + b - 1), b));
    };
    switch (function) {
      case Function::min: return each(least);
      case Function::max: return each(most);
      case Function::clamp: each(most); return Computation{node, {results, operands[2]}, results, lanes}.each(least);
      case Function::abs: return each([](T a, T) { return most(a, static_cast<T>(-static_cast<Wrapping>(a))); });
      case Function::div_up: return each([&](T a, T b) { return static_cast<T>(blocks(a, b)); });
      case Function::align_up: return each([&](T a, T b) { return static_cast<T>(blocks(a, b) * b); });
      default:
        if constexpr (std::is_floating_point_v<T>) real_function(function);
    }
  }

  void run() const {
    const auto called = static_cast<Function>(node.index);
    const bool divides = node.op == Op::divide || node.op == Op::remainder ||
                         (node.op == Op::function && (called == Function::div_up || called == Function::align_up));
    if (std::is_integral_v<T> && divides) refuse("division by zero", [](Word, Word divisor) { return divisor == 0; });
    if (std::is_integral_v<T> && std::is_signed_v<T> && divides) {
      refuse("the type's lowest value divided by -1 overflows",
             [](Word a, Word b) { return b == ~Word{0} && a == to_word(std::numeric_limits<T>::min()); });
    }
    switch (node.op) {
      case Op::negate: return wrapping([](auto a, auto) { return -a; });
      case Op::logical_not: return each([](T a, T) { return a == 0; });
      case Op::add: return wrapping(std::plus<>());
      case Op::subtract: return wrapping(std::minus<>());
      case Op::multiply: return wrapping(std::multiplies<>());
      case Op::divide: return each(quotient);
      case Op::less: return each(std::less<T>());
      case Op::less_equal: return each(std::less_equal<T>());
      case Op::greater: return each(std::greater<T>());
      case Op::greater_equal: return each(std::greater_equal<T>());
      case Op::equal: return each(std::equal_to<T>());
      case Op::not_equal: return each(std::not_equal_to<T>());
      case Op::function: return function(called);
      default:
        if constexpr (std::is_integral_v<T>) integer_operator();
    }
  }
};

}  // namespace

void convert_lanes(Scalar from, Scalar to, const Word* values, Word* results, int count) {
  if (from == to) {
    std::copy_n(values, count, results);
    return;
  }
  visit_promoted(std::max(from, Scalar::i32), [&]<class From>(From) {
    visit_scalar(to, [&]<class To>(To) {
      for (int i = 0; i < count; ++i) {
        if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
          results[i] = to_word(truncated<To>(from_word<From>(values[i])));
        } else {
          results[i] = to_word(static_cast<To>(from_word<From>(values[i])));
        }
      }
    });
  });
}

void compute_lanes(const Node& node, const std::array<const Word*, 3>& operands, Word* results, Lanes lanes) {
  const Scalar scalar = node.children[0].type.texel.scalar;
  if (node.op == Op::function && static_cast<Function>(node.index) == Function::reinterpret) {
    const Scalar result = node.type.texel.scalar == Scalar::i32 ? Scalar::i32 : Scalar::u32;
    convert_lanes(Scalar::u64, result, operands[0], results, lanes.count);
  } else if (scalar == Scalar::f16) {
    for (int i = 0; i < lanes.count; ++i) results[i] = rounded(static_cast<float>(from_word<Half>(operands[0][i])));
  } else {
    visit_promoted(scalar, [&]<class T>(T) { Computation<T>{node, operands, results, lanes}.run(); });
  }
}

}  // namespace texscope
