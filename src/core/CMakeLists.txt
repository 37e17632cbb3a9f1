earshot_module(core
  audio.cpp audio_reader.cpp audio_source.cpp audio_writer.cpp containers.cpp fft.cpp files.cpp geometry.cpp
  resample.cpp stft.cpp text.cpp timeline.cpp)
target_link_libraries(earshot_core PRIVATE PkgConfig::fftw3f PkgConfig::sndfile PkgConfig::soxr)
