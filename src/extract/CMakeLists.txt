earshot_module(extract USES core nn speaker SOURCES
  extractor.cpp features.cpp find_speakers.cpp identify_turns.cpp live.cpp model.cpp
  enrolment/enrolment.cpp enrolment/references.cpp enrolment/voice.cpp
  networks/architecture.cpp networks/cue.cpp networks/patches.cpp
  separation/clip.cpp separation/timeline_masks.cpp separation/masking.cpp separation/masks.cpp
  separation/target_masks.cpp separation/tracks.cpp separation/write_clips.cpp
  verification/speakers.cpp verification/streams.cpp verification/decisions.cpp)
earshot_embed(earshot_extract extractor extractor.safetensors)
target_link_libraries(earshot_extract PUBLIC earshot::speaker PRIVATE earshot::nn)
