earshot_module(core SOURCES
  audio.cpp geometry.cpp timeline.cpp
  dsp/fft.cpp dsp/pauses.cpp dsp/resample.cpp dsp/stft.cpp
  io/audio_reader.cpp io/audio_source.cpp io/audio_writer.cpp io/block_reader.cpp io/containers.cpp
  io/declared_length.cpp io/files.cpp io/merged_source.cpp io/mono_source.cpp
  parallel/clips.cpp parallel/parallel.cpp
  text/text.cpp text/text_file.cpp)
target_link_libraries(earshot_core PRIVATE PkgConfig::earshot_c_libraries TBB::tbb)
if(EARSHOT_SANITIZE MATCHES thread)
  set_source_files_properties(parallel/parallel.cpp PROPERTIES COMPILE_DEFINITIONS EARSHOT_PLAIN_THREADS)
endif()
