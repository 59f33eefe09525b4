// Runs scenarios on the model inside the test's own process, and judges what is found.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/scenario/scenario.hpp"
#include "core/session/platform.hpp"
#include "core/session/report.hpp"

namespace texscope::test {

/// The model, with this process's one GL context.
const Platform& model_platform();

/// The text of a built-in scenario.
std::string built_in(const std::string& name);
/// `text` with the first `from` replaced. Throws if there is none.
std::string replaced(std::string text, std::string_view from, std::string_view to);
/// `text` with a variable of [let] set.
std::string with_variable(const std::string& text, const std::string& name, std::int64_t value);

/// These trust the text, and supply its `format` line if it has none.
Report run_text(const std::string& text);
std::string fixed_text(const std::string& text);

/// Whether one of its kernels faults, or does something undefined that might. A fault can stall the GPU's other
/// processes, so such scenarios run alone, in the KernelFaults tests.
bool may_fault(const Source& source);

/// The ids of the errors and warnings, in order.
std::vector<std::string> faults_of(const Report& report);
/// Throws if the finding has no whole number of that name.
std::int64_t fact_of(const Finding& finding, std::string_view name);

/// It doesn't fail, and raises no error or warning.
testing::AssertionResult is_silent(const std::string& text);
/// Its errors and warnings are exactly `ids`, in that order.
testing::AssertionResult finds(const std::string& text, const std::vector<std::string>& ids);
/// The same, and it is silent once the fixes are applied.
testing::AssertionResult finds_and_mends(const std::string& text, const std::vector<std::string>& ids);

}  // namespace texscope::test
