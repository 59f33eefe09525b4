// What is made of recordings from the GPU, as they are and with changes that no GPU should be put through.
#include <gmock/gmock.h>

#include "app/gl/gl_names.hpp"
#include "core/base/error.hpp"
#include "core/watch/changes.hpp"
#include "tests/watch/recordings.hpp"

namespace texscope::test {
namespace {

using namespace testing;
using watch::KeptRecord;
using watch::Op;
using watch::Phase;
using watch::Word;

Records::iterator nth(Records& records, Op op, int index = 0) {
  const auto found = std::ranges::find_if(records, [&](const KeptRecord& record) {
    return record.head.op == op && record.head.phase == Phase::returned && index-- == 0;
  });
  if (found == records.end()) throw std::out_of_range("no such record");
  return found;
}

template <class Body>
void change(KeptRecord& record, const std::function<void(Body&, std::string&)>& edit) {
  auto body = record.view().body<Body>();
  std::string tail(record.view().tail<Body>());
  edit(body, tail);
  record = {record.head, body, tail};
}

void drop(Records& records, Op op) {
  std::erase_if(records, [&](const KeptRecord& record) { return record.head.op == op; });
}

std::string marked(const std::string& severity, const std::string& name) {
  const Marked mark = marked_cases().at(name);
  return fmt::format("{} {} {}", severity, mark.cause, mark.line);
}

TEST(WatchRecordings, NameEachMistakeAtItsLineAndNothingInItsTwin) {
  const std::map<std::string, Marked> cases = marked_cases();
  std::set<std::string> named;
  int twins = 0;
  for (const auto& file : std::filesystem::directory_iterator(recordings_folder())) {
    const std::filesystem::path name = file.path().stem();
    SCOPED_TRACE(name);
    const watch::Result result = judged(records_of(name));
    if (name.extension() != ".fault") {
      EXPECT_THAT(summary_of(result), IsEmpty());
      EXPECT_EQ(result.report.verdict, Verdict::pass);
      ++twins;
      continue;
    }
    const std::string id = name.stem().extension().string().substr(1);
    const Marked& mark = cases.at(id);
    const bool is_note = mark.cause == "avoidable-copy";
    EXPECT_THAT(summary_of(result), ElementsAre(EndsWith(fmt::format(" {} {}", mark.cause, mark.line))));
    EXPECT_EQ(result.report.verdict, is_note ? Verdict::pass : Verdict::fail);
    named.insert(id);
  }
  EXPECT_EQ(named.size(), cases.size());
  EXPECT_GE(twins, 45);
}

TEST(WatchRecordings, WarnOfACrashBeforeTheCallReturnsAndOnlyThen) {
  for (const auto& file : std::filesystem::directory_iterator(recordings_folder())) {
    const std::string name = file.path().stem();
    std::vector<std::string> warnings;
    watch::Analysis analysis({.gl_names = gl_name, .warn = [&](const std::string& text) { warnings.push_back(text); }});
    for (const KeptRecord& record : records_of(name)) {
      if (record.head.op != Op::ended) analysis.see(record.view());
    }
    if (name.ends_with(".pointer_as_array.fault")) {
      EXPECT_THAT(warnings, ElementsAre(ContainsRegex(fmt::format("\\.cu:{} may crash: .*`image` is linear memory",
                                                                  marked_cases().at("pointer_as_array").line))));
    } else {
      EXPECT_THAT(warnings, IsEmpty()) << name;
    }
  }
}

TEST(WatchRecordings, TwinsStayQuietWithoutPtxAndWithoutLooks) {
  for (const auto& file : std::filesystem::directory_iterator(recordings_folder())) {
    if (file.path().stem().extension() != ".fixed") continue;
    for (const Op missing : {Op::ptx, Op::look}) {
      Records records = records_of(file.path().stem());
      drop(records, missing);
      const watch::Result result = judged(records);
      EXPECT_EQ(result.report.verdict, Verdict::pass) << file.path() << PrintToString(summary_of(result));
    }
  }
}

TEST(WatchRecordings, LooksAloneShowWhatAKernelDid) {
  const std::map<std::string, std::string> severities = {
      {"kernel_ignores_pitch", "error"}, {"byte_pitch_on_floats", "error"}, {"grid_rounds_down", "warning"},
      {"copied_once", "warning"},        {"surface_x_in_texels", "error"},  {"unmapped_on_other_stream", "error"},
      {"padded_records", "note"},        {"blurred_in_place", "note"},      {"rows_left_out", "note"}};
  for (const auto& [name, severity] : severities) {
    Records records = records_of("cuda13." + name + ".fault");
    drop(records, Op::ptx);
    const watch::Result result = judged(records);
    EXPECT_THAT(summary_of(result), ElementsAre(marked(severity, name)));
    for (const Finding& finding : result.report.findings)
      EXPECT_EQ(finding.message.starts_with("Possibly"), severity == "note");
  }
}

TEST(WatchRecordings, CountAFindingInEveryFrame) {
  const watch::Result result = judged(records_of("cuda13.never_filled.fault"));
  EXPECT_THAT(result.report.findings, ElementsAre(Field(&Finding::count, 500)));
}

TEST(WatchRecordings, FindAMistakeThatFirstComesAfterManyFrames) {
  Records records = records_of("cuda13.never_filled.fixed");
  const Word array = nth(records, Op::array)->view().body<watch::NewArray>().handle;
  const auto late = nth(records, Op::run, 400);
  watch::Head head = late->head;
  const KeptRecord freed(head, watch::Release{array, watch::Release::What::array});
  head.phase = Phase::entered;
  records.insert(late, {KeptRecord(head, freed.view().body<watch::Release>()), freed});
  EXPECT_THAT(summary_of(judged(records)), ElementsAre(StartsWith("error use-after-free")));
}

TEST(WatchRecordings, GuessAtTheLaunchThatFaultsLate) {
  Records records = records_of("cuda13.never_filled.fixed");
  records.erase(nth(records, Op::run, 400), nth(records, Op::run, 499) + 1);
  nth(records, Op::transfer, 2)->head.status = static_cast<int>(Status::illegal_address);
  const watch::Result result = judged(records);
  ASSERT_THAT(result.report.findings, ElementsAre(Field(&Finding::id, "earlier-error")));
  EXPECT_TRUE(result.report.findings[0].guess);
  EXPECT_THAT(result.report.findings[0].message,
              HasSubstr(fmt::format("cu:{}", marked_cases().at("never_filled").line)));
}

TEST(WatchRecordings, NameWhatAFaultingKernelWasGiven) {
  for (const bool with_ptx : {true, false}) {
    Records records = records_of("cuda13.error_comes_late.fault");
    constexpr Word on_heap = 0x55aa00001000;
    change<watch::Run>(*nth(records, Op::run, 1),
                       [&](auto&, std::string& arguments) { std::memcpy(arguments.data(), &on_heap, sizeof on_heap); });
    if (!with_ptx) drop(records, Op::ptx);
    EXPECT_THAT(summary_of(judged(records)),
                ElementsAre(StartsWith(with_ptx ? "error host-pointer" : "error earlier-error")));
    const auto memory = nth(records, Op::memory);
    records.insert(memory, KeptRecord(memory->head, watch::NewArray{on_heap, 1, {2, 32, 1}, {100, 20, 0}}));
    EXPECT_THAT(summary_of(judged(records)),
                ElementsAre(fmt::format("error array-vs-pointer {}", marked_cases().at("error_comes_late").line)));
  }
}

TEST(WatchRecordings, TrustDataThatSomethingUnseenWrote) {
  Records records = records_of("cuda13.never_filled.fault");
  const auto texture = nth(records, Op::texture);
  records.insert(texture, KeptRecord(texture->head, watch::Unseen{}));
  EXPECT_THAT(summary_of(judged(records)), ElementsAre(marked("error", "never_filled")));
  change<watch::Look>(*nth(records, Op::look), [](auto&, std::string& bytes) { bytes[100] = 1; });
  EXPECT_THAT(summary_of(judged(records)), IsEmpty());
}

TEST(WatchRecordings, NameAContextOnAnotherDevice) {
  Records records = records_of("cuda13.mapped_twice.fault");
  *nth(records, Op::gl_context) = KeptRecord({}, watch::GlContextFacts{0}, "llvmpipe (LLVM 15.0.6, 256 bits)");
  const auto registration = nth(records, Op::registration);
  registration->head.status = static_cast<int>(Status::unknown);
  records.erase(registration + 1, records.end() - 1);
  EXPECT_THAT(judged(records).report.findings,
              ElementsAre(AllOf(Field(&Finding::id, "wrong-gpu"), Field(&Finding::message, HasSubstr("llvmpipe")))));
}

TEST(WatchRecordings, AreNoPassWhenCutShortOrInTrouble) {
  Records records = records_of("cuda13.flat_upload.fixed");
  records.insert(records.begin(), KeptRecord({.process = 1}, watch::Trouble{}, "a profiler holds CUPTI"));
  EXPECT_EQ(judged(records).report.verdict, Verdict::unchecked);
  drop(records, Op::trouble);
  drop(records, Op::ended);
  EXPECT_EQ(judged(records).report.verdict, Verdict::unchecked);
}

TEST(WatchRecordings, KeepProcessesApart) {
  Records records;
  const Records first = records_of("cuda13.flat_upload.fixed");
  const Records second = records_of("cuda13.upload_pitch.fault");
  for (std::size_t i = 0; i < std::max(first.size(), second.size()); ++i) {
    if (i < first.size()) records.push_back(first[i]);
    if (i < second.size()) records.emplace_back(second[i]).head.process = 1;
  }
  EXPECT_THAT(summary_of(judged(records)), ElementsAre(marked("error", "upload_pitch")));
}

TEST(WatchTranslator, KnowsNoMoreResourcesAsFramesGoOn) {
  Records records = records_of("cuda13.no_mip_levels.fault");
  watch::Sites sites;
  watch::Translator translator(sites, gl_name, [](const Event&, const watch::Evidence&) {});
  const auto frame = nth(records, Op::registration) + 1;
  for (auto record = records.begin(); record != frame; ++record) translator.see(record->view());
  const auto run_frames = [&](int count) {
    while (count-- > 0) {
      for (auto record = frame; record != records.end(); ++record) {
        if (record->head.op != Op::look && record->head.op != Op::ptx) translator.see(record->view());
      }
    }
    return translator.ledger().resources().size();
  };
  const std::size_t early = run_frames(20);
  EXPECT_EQ(run_frames(40), early);
}

TEST(WatchRecordings, A2dCopyThatClaimsADepthStillGetsAVerdict) {
  Records records = records_of("cuda13.rows_in_texels.fault");
  for (KeptRecord& record : records) {
    if (record.head.op == Op::transfer)
      change<watch::Transfer>(record, [](auto& copy, std::string&) { copy.size[2] += copy.form == 1 ? 1 : 0; });
  }
  EXPECT_EQ(judged(records).report.verdict, Verdict::fail);
}

TEST(WatchRecordings, DamageGivesAnErrorOrAVerdictAndNoCrash) {
  const char* asked = std::getenv("TEXSCOPE_DAMAGED_RECORDINGS");
  const Word count = asked == nullptr ? 300 : std::strtoull(asked, nullptr, 10);
  std::vector<Records> all;
  for (const char* name : {"cuda13.tex3d_on_layers.fault", "cuda13.texture_pitch.fault", "cuda13.no_mip_levels.fault",
                           "cuda13.rows_padded_by_gl.fault", "cuda13.stride_of_three.fault", "cupy.rows_packed.fault",
                           "cuda13.graph_of_nothing.fixed", "cuda12.two_streams.fault"})
    all.push_back(records_of(name));
  Word state = 1;
  const auto below = [&](Word limit) {
    return ((state = state * 6364136223846793005 + 1442695040888963407) >> 33) % limit;
  };
  Word refused = 0;
  for (Word round = 0; round < count; ++round) {
    Records records = all[below(all.size())];
    for (int damage = 0; damage < 6; ++damage) {
      KeptRecord& record = records[below(records.size())];
      if (record.content.size() < sizeof(Word)) continue;
      const Word value = std::array<Word, 6>{0, 1, 3, 33, Word{1} << 31, ~Word{0}}[below(6)];
      std::memcpy(&record.content[below(std::min<Word>(record.content.size() / sizeof(Word), 27)) * sizeof(Word)],
                  &value, sizeof value);
      if (below(60) == 0) record.content.resize(3);
    }
    try {
      judged(records);
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, count / 2);
}

TEST(WatchChanges, FindStretchesAndPadding) {
  std::vector<std::byte> bytes(4096);
  for (int row = 0; row < 4; ++row) std::fill_n(&bytes[row * 1024 + 8], 100, std::byte{7});
  const watch::Change change = watch::change_between({}, bytes, 1000);
  EXPECT_EQ(change.end_bytes, 1000 + 3 * 1024 + 108);
  EXPECT_TRUE(change.repeats_at(1024, 0));
  EXPECT_FALSE(change.repeats_at(512, 4));
  EXPECT_TRUE(watch::change_between(bytes, bytes).empty());
  EXPECT_FALSE(watch::find_padding(bytes, 4));
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = i % 16 < 12 ? std::byte{1} : std::byte{0};
  EXPECT_THAT(watch::find_padding(bytes, 4), Optional(FieldsAre(4, 1)));
}

}  // namespace
}  // namespace texscope::test
