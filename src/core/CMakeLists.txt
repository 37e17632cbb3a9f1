earshot_module(core SOURCES
  audio.cpp audio_reader.cpp audio_source.cpp audio_writer.cpp block_reader.cpp clips.cpp containers.cpp
  declared_length.cpp fft.cpp files.cpp geometry.cpp merged_source.cpp mono_source.cpp parallel.cpp pauses.cpp
  resample.cpp stft.cpp text.cpp text_file.cpp timeline.cpp)
target_link_libraries(earshot_core PRIVATE PkgConfig::earshot_c_libraries TBB::tbb)
if(EARSHOT_SANITIZE MATCHES thread)
  set_source_files_properties(parallel.cpp PROPERTIES COMPILE_DEFINITIONS EARSHOT_PLAIN_THREADS)
endif()
