// What a run makes of a device that disagrees with the model. A second model, with calls altered, plays the GPU.
#include <gmock/gmock.h>

#include "core/report/run_report.hpp"
#include "core/session/engine.hpp"
#include "tests/support/scenarios.hpp"

namespace texscope::test {
namespace {

using Alteration = std::function<void(Event&)>;

class AlteredModel : public Device {
 public:
  using Refuser = std::function<Status(const Event&)>;
  explicit AlteredModel(Alteration alter, Refuser refuse = {}) : alter_(std::move(alter)), refuse_(std::move(refuse)) {
    // A harmed device is left to the end of its process, and is no leak.
    static auto* const made = new std::vector<const Device*>();
    made->push_back(this);
  }

  Outcome execute(const Event& event, const Ledger& /*ledger*/) override {
    if (const Status status = refuse_ ? refuse_(event) : Status::success; status != Status::success) return {status};
    Event own = event;
    alter_(own);
    model_.execute(own);
    return own.outcome;
  }
  Bytes host_bytes(Id id) const override { return model_.contents(id)->bytes(); }
  unsigned gl_name(Id object) const override { return model_.gl_name(object); }
  std::function<void()> capture(Id /*stream*/, const std::function<void()>& calls) override { return calls; }

 private:
  Alteration alter_;
  Refuser refuse_;
  mutable Model model_{{}, model_platform().make_gl};
};

Report run_altered(const std::string& text, const Alteration& alter, bool* retired = nullptr) {
  Platform platform = model_platform();
  platform.make_device = [&] { return std::make_unique<AlteredModel>(alter); };
  platform.retire = [&] { *retired = true; };
  return run({.source = {"test", text}}, platform);
}

/// Sets bytes to `on_model` or `on_device`, and expects 7.
Report run_set(int on_model, int on_device) {
  constexpr auto text = R"(format = 1
step = [{{call = "cudaMalloc", name = "out", bytes = 8}}, {{call = "cudaMemset", to = "out", value = {}}}]
check = [{{read = "out", equals = "7", texel = "uchar", size = 8}}])";
  return run_altered(fmt::format(text, on_model), [&](Event& event) {
    if (auto* set = std::get_if<Set>(&event.call)) set->value = on_device;
  });
}

TEST(Replay, ADeviceThatAgreesAddsNothing) {
  const Report report = run_set(7, 7);
  EXPECT_EQ(report.verdict, Verdict::pass);
  EXPECT_THAT(report.findings, testing::IsEmpty());
}

TEST(Replay, AWrongResultOfTheDeviceAloneIsAnError) {
  const Report report = run_set(7, 6);
  EXPECT_EQ(report.verdict, Verdict::fail);
  EXPECT_THAT(faults_of(report), testing::ElementsAre("model-mismatch"));
}

TEST(Replay, AWrongResultOfTheModelAloneIsANote) {
  const Report report = run_set(6, 7);
  EXPECT_EQ(report.verdict, Verdict::pass);
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].id, "model-mismatch");
  EXPECT_EQ(report.findings[0].severity, Severity::note);
}

TEST(Replay, TellingTheVerdictFirstChangesNoFinding) {
  for (const auto& [name, tells] : {std::pair{"pitch-ignored", true},
                                    {"bgra-as-rgba", true},
                                    {"default-min-filter", true},
                                    {"pitched-2d", false},
                                    {"array-freed-early", false}}) {
    SCOPED_TRACE(name);
    std::optional<Report> early;
    Platform platform = model_platform();
    platform.make_device = [&] { return std::make_unique<AlteredModel>([](const Event&) {}); };
    platform.tell_verdict = [&](const Report& report) { early = report; };
    const Report usual = run({.source = find_source(name)}, platform);
    EXPECT_FALSE(early.has_value());
    const Report late = run({.source = find_source(name), .verdict_first = true}, platform);
    EXPECT_EQ(to_text(name, late), to_text(name, usual));
    ASSERT_EQ(early.has_value(), tells);
    if (!early) continue;
    EXPECT_EQ(early->verdict, Verdict::fail);
    EXPECT_THAT(early->findings, testing::IsEmpty());
    EXPECT_TRUE(early->checks[0].actual().image == usual.checks[0].actual().image);
    EXPECT_TRUE(late.checks[0].actual().image.empty());
  }
}

TEST(Replay, TheRunEndsWhereTheContextIsLost) {
  std::string last_call;
  bool retired = false;
  const auto lose_at_copy = [&](const Event& event) {
    last_call = event.function;
    return event.as<Copy>() ? Status::illegal_address : Status::success;
  };
  Platform platform = model_platform();
  platform.make_device = [&] { return std::make_unique<AlteredModel>([](const Event&) {}, lose_at_copy); };
  platform.retire = [&] { retired = true; };
  const Report report = run({.source = find_source("pitched-2d")}, platform);
  EXPECT_EQ(last_call, "cudaMemcpy2D");
  EXPECT_TRUE(retired);
  EXPECT_THAT(report.checks[0].cuda->missing, testing::HasSubstr("context was lost"));
  EXPECT_EQ(report.verdict, Verdict::fail);
}

TEST(Replay, AKernelThatWouldFaultIsNotLaunched) {
  const auto stores_at = [](int index) {
    return fmt::format(R"(format = 1
step = [{{call = "cudaMalloc", name = "out", type = "int", bytes = 8}},
        {{call = "fetch", threads = 1, read = "7", write = "out[{}]"}}]
check = [{{read = "out", equals = "7", texel = "int", size = 2}}])",
                       index);
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {built_in("error-blamed-on-register"), "would fault with cudaErrorIllegalAddress"},
      {built_in("surface-x-in-texels"), "would fault with cudaErrorMisalignedAddress"},
      {built_in("array-freed-early"), "`array` has been freed"},
      {stores_at(1 << 20), "far outside `out`"},
      {stores_at(-(1 << 20)), "far outside `out`"},
      {stores_at(2), ""}};
  for (const auto& [text, reason] : cases) {
    bool launched = false;
    bool retired = false;
    const Report report =
        run_altered(text, [&](const Event& event) { launched |= event.as<Launch>() != nullptr; }, &retired);
    EXPECT_EQ(launched, reason.empty()) << text;
    EXPECT_THAT(report.checks[0].cuda->missing, testing::HasSubstr(reason));
    EXPECT_EQ(report.findings.size(), run_text(text).findings.size()) << text;
    EXPECT_EQ(faults_of(report), faults_of(run_text(text)));
  }
}

}  // namespace
}  // namespace texscope::test
