earshot_module(extract USES core nn SOURCES
  architecture.cpp clip.cpp clustering.cpp contest.cpp cue.cpp enrolment.cpp equaliser.cpp extractor.cpp
  features.cpp find_speakers.cpp identify_turns.cpp masking.cpp masks.cpp model.cpp patches.cpp references.cpp
  survey.cpp talkers.cpp tracks.cpp turn_embeddings.cpp voice.cpp write_clips.cpp)
earshot_embed(earshot_extract activity activity.safetensors)
earshot_embed(earshot_extract extractor extractor.safetensors)
target_link_libraries(earshot_extract PUBLIC earshot::core PRIVATE earshot::nn)
