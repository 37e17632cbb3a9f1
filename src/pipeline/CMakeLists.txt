earshot_module(pipeline USES core speaker diarize extract SOURCES
  diarize.cpp
  channels/bleed.cpp channels/by_channel.cpp channels/copies.cpp channels/layout.cpp channels/own_channel.cpp
  formats/annotation.cpp formats/json.cpp formats/subtitles.cpp formats/textgrid.cpp
  report/preview.cpp report/report.cpp
  transcript/markup.cpp transcript/punctuation.cpp transcript/speakers.cpp transcript/strict_json.cpp
  transcript/subtitles.cpp transcript/transcript.cpp transcript/whisper_json.cpp transcript/words.cpp)
target_link_libraries(earshot_pipeline PUBLIC earshot::diarize earshot::extract
  PRIVATE $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
