// earshot._native. The package around it gives the calls their defaults, documentation and result types.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "bindings/common/borrowed_source.hpp"
#include "bindings/common/tracks.hpp"
#include "bindings/python/stream.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/extract/enrolment.hpp"
#include "earshot/pipeline/annotation.hpp"

namespace earshot::bindings {
namespace {

using Path = std::filesystem::path;
using Turns = std::vector<std::tuple<double, double, std::string>>;

/// Returns `job(progress)`, which runs without the GIL.
template <class Job>
auto run(py::handle on_progress, const Job& job) {
  WithoutGil released;
  return job(released.progress(on_progress));
}

template <class Value>
Value choose(const std::string& what, const std::string& name, const std::map<std::string, Value>& choices) {
  if (choices.contains(name)) return choices.at(name);
  std::string names;
  for (const auto& choice : choices) names += (names.empty() ? "" : ", ") + choice.first;
  throw Error(what + " is \"" + name + "\"; it must be one of " + names);
}

Timeline to_timeline(const Turns& turns) {
  Timeline timeline;
  for (const auto& [start_s, end_s, speaker] : turns) timeline.push_back({start_s, end_s, speaker});
  return timeline;
}

py::tuple to_tuple(const pipeline::Diarization& found) {
  using pipeline::Cue;
  py::list turns;
  for (const Turn& turn : found.timeline)
    turns.append(py::make_tuple(turn.start_s, turn.end_s, turn.speaker));
  py::list speakers;
  for (std::size_t index = 0; index < found.speakers.size(); ++index) {
    const auto channel = found.channels.empty() ? std::nullopt : std::optional(found.channels[index]);
    speakers.append(py::make_tuple(found.speakers[index].name, found.speakers[index].azimuth_deg, channel));
  }
  const char* by = found.cue == Cue::kVoice ? "voice" : found.cue == Cue::kChannel ? "channel" : "place";
  return py::make_tuple(turns, speakers, by, found.voice_scores, found.fits_geometry);
}

py::list to_list(const std::vector<speaker::Interval>& intervals) {
  py::list list;
  for (const auto& [start_s, end_s] : intervals) list.append(py::make_tuple(start_s, end_s));
  return list;
}

void bind_errors(py::module_& module) {
  const py::exception<Error> type(module, "Error");
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      raise_in_python(error);
    }
  });
}

void bind_audio(py::module_& module) {
  py::class_<AudioSource>(module, "Source")
      .def_property_readonly("rate", [](const AudioSource& source) { return source.format().sample_rate_hz; })
      .def_property_readonly("channels", [](const AudioSource& source) { return source.format().channels; })
      .def_property_readonly("frames", &AudioSource::frames);
  module.def("open_file", [](const Path& path) -> std::unique_ptr<AudioSource> {
    const WithoutGil released;
    return std::make_unique<AudioReader>(path, ReadOptions{.spool_pipe = true});
  });
  module.def(
      "open_array",
      [](const Samples& samples, int rate_hz) -> std::unique_ptr<AudioSource> {
        const auto channels = static_cast<int>(samples.ndim() == 2 ? samples.shape(1) : 1);
        return std::make_unique<BorrowedSource>(samples.data(), samples.shape(0),
                                                AudioFormat{rate_hz, channels});
      },
      py::arg().noconvert(), py::arg(), py::keep_alive<0, 1>());
  module.def("read", [](AudioSource& source) {
    return to_array(run(py::none(), [&](const Progress& progress) { return read_all(source, progress); }),
                    source.format().channels == 1);
  });
  module.def("write", [](const Path& path, AudioSource& source) {
    run(py::none(), [&](const Progress& progress) { write_all(path, source, progress); });
  });
}

enhance::Options enhance_options(const std::string& method, std::optional<double> max_attenuation_db,
                                 std::optional<double> hop_ms, const std::string& link,
                                 const std::optional<Path>& model, bool dereverb, bool look_ahead) {
  using enhance::Link;
  using enhance::Method;
  static const std::map<std::string, Method> methods{
      {"neural", Method::kNeural}, {"phase", Method::kPhase}, {"amplitude", Method::kAmplitude}};
  static const std::map<std::string, Link> links{
      {"auto", Link::kAuto}, {"always", Link::kAlways}, {"never", Link::kNever}};
  enhance::Options options;
  options.method = choose("the method", method, methods);
  options.max_attenuation_db = max_attenuation_db;
  options.hop_ms = hop_ms;
  options.dereverb = dereverb;
  options.look_ahead = look_ahead;
  options.link = choose("link", link, links);
  if (model) options.model.emplace(*model);
  return options;
}

void bind_enhancement(py::module_& module) {
  py::class_<enhance::Options>(module, "EnhanceOptions").def(py::init(&enhance_options));
  module.def("enhance",
             [](AudioSource& noisy, enhance::Options options, int threads, py::handle on_progress) {
               options.threads = threads;
               Audio clean = room_for(noisy, noisy.format().channels);
               run(on_progress, [&](const Progress& progress) {
                 enhance::enhance(noisy, append_to(clean.samples), options, progress);
               });
               return to_array(std::move(clean), noisy.format().channels == 1);
             });
  bind_stream(module);
}

extract::Model load_model(const std::optional<Path>& extractor, const std::optional<Path>& speaker_model) {
  const WithoutGil released;
  const extract::Model model = extractor ? extract::Model(*extractor) : extract::Model();
  return speaker_model ? model.with(speaker::Model(*speaker_model)) : model;
}

speaker::Model speaker_model_of(const extract::Model* model) {
  return model != nullptr ? model->speaker_model() : speaker::Model();
}

void bind_voices(py::module_& module) {
  py::class_<extract::Model>(module, "Model").def(py::init(&load_model));
  py::class_<extract::Voice>(module, "Voice")
      .def(py::init([](AudioSource& source, const extract::Model* model) {
        const WithoutGil released;
        return extract::Voice(read_all(source), model != nullptr ? *model : extract::Model());
      }))
      .def(py::init([](const Path& path, const extract::Model* model) {
        const WithoutGil released;
        return extract::Voice(extract::read_enrolments(path), model != nullptr ? *model : extract::Model());
      }));
  module.def("detect_speech", [](AudioSource& source, bool fast, int threads, py::handle on_progress) {
    const speaker::Activity activity = run(on_progress, [&](const Progress& progress) {
      return speaker::detect_speech(source, {fast, threads}, progress);
    });
    return py::make_tuple(to_list(activity.speech), to_list(activity.overlap));
  });
  module.def("embed", [](AudioSource& source, const extract::Model* model, bool fast, int threads,
                         py::handle on_progress) {
    speaker::Embedding embedding = run(on_progress, [&](const Progress& progress) {
      return speaker::embed(source, {speaker_model_of(model), fast, threads}, progress);
    });
    return py::make_tuple(to_array({.samples = std::move(embedding.values)}), embedding.speech_s);
  });
  module.def("same_speaker_probability", [](const Samples& first, double first_s, const Samples& second,
                                            double second_s, const extract::Model* model) {
    return speaker::same_speaker_probability({{first.data(), first.data() + first.size()}, first_s},
                                             {{second.data(), second.data() + second.size()}, second_s},
                                             speaker_model_of(model));
  });
}

using Array = std::variant<Path, std::vector<std::optional<std::array<double, 3>>>>;

diarize::MicrophoneArray to_microphones(const Array& array) {
  if (const Path* name = std::get_if<Path>(&array)) return diarize::array_named(name->string());
  std::vector<std::optional<Position>> channels;
  for (const auto& at : std::get<1>(array))
    channels.push_back(at ? std::optional(Position{(*at)[0], (*at)[1], (*at)[2]}) : std::nullopt);
  return diarize::MicrophoneArray(channels);
}

pipeline::Options pipeline_options(const std::optional<Array>& array, const std::optional<Path>& dictionary,
                                   const std::vector<double>& seats_deg, std::optional<int> speakers,
                                   std::optional<int> least, std::optional<int> most,
                                   const std::optional<std::string>& by, const extract::Voices& known,
                                   const extract::Model* model, bool fast, int threads) {
  using pipeline::By;
  static const std::map<std::string, By> cues{
      {"voice", By::kVoice}, {"place", By::kPlace}, {"channel", By::kChannel}};
  if (array && dictionary) throw Error("an array and a dictionary exclude each other");
  pipeline::Options options;
  if (array) options.dictionary = to_microphones(*array);
  if (dictionary) options.dictionary = diarize::Dictionary::read(*dictionary);
  options.spatial = {.seats_deg = seats_deg, .speakers = speakers};
  options.range = {least.value_or(options.range.least), most.value_or(options.range.most)};
  if (by) options.by = choose("by", *by, cues);
  options.known = known;
  if (model != nullptr) options.model = *model;
  options.fast = fast;
  options.threads = threads;
  options.check();
  return options;
}

void bind_pipeline(py::module_& module) {
  py::class_<pipeline::Options>(module, "PipelineOptions").def(py::init(&pipeline_options));
  module.def("diarize", [](AudioSource& source, const pipeline::Options& options, py::handle on_progress) {
    return to_tuple(run(
        on_progress, [&](const Progress& progress) { return pipeline::diarize(source, options, progress); }));
  });
  module.def("separate", [](AudioSource& source, const std::optional<Turns>& turns,
                            const pipeline::Options& options, py::handle on_progress) {
    Separation found = run(on_progress, [&](const Progress& progress) {
      return turns ? separate_given(source, to_timeline(*turns), options, progress)
                   : separate_all(source, options, progress);
    });
    py::dict tracks;
    std::size_t index = 0;
    for (const std::string& name : speakers_of(found.diarization.timeline))
      tracks[py::str(name)] = to_array(std::move(found.tracks[index++]));
    return py::make_tuple(tracks, to_tuple(found.diarization));
  });
  module.def("extract", [](AudioSource& mixture, const extract::Voice& voice,
                           const pipeline::Options& options, py::handle on_progress) {
    Audio alone = room_for(mixture, 1);
    const extract::Presence presence = run(on_progress, [&](const Progress& progress) {
      return pipeline::extract_voice(mixture, voice, append_to(alone.samples), options, progress);
    });
    return py::make_tuple(to_array(std::move(alone)), to_list(presence.speech), presence.probability);
  });
}

/// `transcript` is the bytes of a path, or if `is_text` those of the transcript itself.
pipeline::Transcript labelled(const std::string& transcript, bool is_text, const Timeline& timeline) {
  const WithoutGil released;
  return pipeline::assign_speakers(
      is_text ? pipeline::parse_transcript(transcript) : pipeline::read_transcript(transcript), timeline);
}

void bind_annotations(py::module_& module) {
  py::class_<pipeline::Annotation>(module, "Annotation")
      .def(py::init([](const Turns& turns, const std::optional<std::string>& transcript, bool is_text) {
        pipeline::Annotation annotation{.timeline = to_timeline(turns)};
        if (transcript) annotation.transcript = labelled(*transcript, is_text, annotation.timeline);
        return annotation;
      }))
      .def("segments",
           [](const pipeline::Annotation& annotation) {
             py::list segments;
             for (const pipeline::Segment& segment : annotation.transcript.value()) {
               py::list words;
               for (const auto& [start_s, end_s, text] : segment.words)
                 words.append(py::make_tuple(start_s, end_s, text));
               segments.append(
                   py::make_tuple(segment.start_s, segment.end_s, segment.speaker, segment.text, words));
             }
             return segments;
           })
      .def("write", [](pipeline::Annotation& annotation, const Path& path, double seconds) {
        annotation.recording = path.stem().string();
        annotation.seconds = seconds;
        const WithoutGil released;
        pipeline::write_annotation(path, annotation);
      });
}

}  // namespace
}  // namespace earshot::bindings

PYBIND11_MODULE(_native, module) {
  module.attr("__version__") = EARSHOT_VERSION;
  earshot::bindings::bind_errors(module);
  earshot::bindings::bind_audio(module);
  earshot::bindings::bind_enhancement(module);
  earshot::bindings::bind_voices(module);
  earshot::bindings::bind_pipeline(module);
  earshot::bindings::bind_annotations(module);
}
