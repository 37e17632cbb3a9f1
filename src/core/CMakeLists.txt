earshot_module(core SOURCES
  audio.cpp geometry.cpp timeline.cpp
  dsp/downmix.cpp dsp/fft.cpp dsp/fft_${EARSHOT_FFT}.cpp dsp/pauses.cpp dsp/resample.cpp dsp/stft.cpp
  io/audio_reader.cpp io/audio_source.cpp io/audio_writer.cpp io/block_reader.cpp io/descriptor.cpp
  io/ffmpeg_process.cpp io/files.cpp io/folders.cpp io/merged_source.cpp io/mono_source.cpp
  io/decode/byte_stream.cpp io/decode/ffmpeg_decoder.cpp io/decode/ffmpeg_probe.cpp io/decode/pcm_decoder.cpp
  io/decode/sndfile_decoder.cpp io/encode/ffmpeg_encoder.cpp io/encode/sndfile_encoder.cpp
  io/formats/containers.cpp io/formats/declared_length.cpp io/formats/lame_tag.cpp io/formats/metadata.cpp
  io/formats/ogg_pages.cpp io/formats/signatures.cpp io/formats/wav_header.cpp
  parallel/clips.cpp parallel/parallel.cpp
  simd/kernels.cpp text/text.cpp text/text_file.cpp)
if(EARSHOT_FFT STREQUAL "fftw")
  find_library(EARSHOT_FFTW_THREADS fftw3f_threads HINTS ${earshot_c_libraries_LIBRARY_DIRS} REQUIRED)
  target_link_libraries(earshot_core PRIVATE ${EARSHOT_FFTW_THREADS})
endif()
target_link_libraries(earshot_core PRIVATE PkgConfig::earshot_c_libraries TBB::tbb
  $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
if(EARSHOT_SANITIZE MATCHES thread)
  set_source_files_properties(parallel/parallel.cpp PROPERTIES COMPILE_DEFINITIONS EARSHOT_PLAIN_THREADS)
endif()
