// The loops that move a batch of threads' values between their registers and memory.
#pragma once

#include "core/events/event.hpp"
#include "core/expr/evaluator.hpp"

namespace texscope {

/// Stands for the offset of a lane that touches nothing.
constexpr std::int64_t nowhere = -1;

/// Widens the operand's range by the active lanes' values, whose type is i32, i64 or f32. NaNs don't count.
void widen(Operand& operand, Scalar scalar, const Word* words, Lanes lanes);

/// Returns the bits that are set in any of the offsets.
Word subtract_lanes(const Word* addresses, Word start, std::int64_t* offsets, int count);

// Each channel's words follow the last channel's at a distance of batch_lanes. A load from nowhere gives zeros.
void load_lanes(TexelType type, const std::byte* bytes, const std::int64_t* offsets, Word* words, int count);
void store_lanes(TexelType type, const Word* words, std::byte* bytes, const std::int64_t* offsets, int count);

/// Takes the texture unit's registers for values of a type.
void extend_lanes(Scalar scalar, const std::uint32_t* registers, Word* words, int count);

}  // namespace texscope
