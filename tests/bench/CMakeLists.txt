find_package(benchmark REQUIRED)

earshot_program(pitch-errors pitch_errors.cpp)
target_link_libraries(pitch-errors PRIVATE earshot::enhance earshot::eval)
earshot_program(enrolment-overlap enrolment_overlap.cpp)
target_link_libraries(enrolment-overlap PRIVATE earshot::extract earshot::nn earshot::eval)

earshot_program(speed speed.cpp)
target_link_libraries(speed PRIVATE earshot::enhance earshot::pipeline earshot_scenes benchmark::benchmark_main)

earshot_program(kernels kernels.cpp)
target_link_libraries(kernels PRIVATE earshot::diarize earshot::nn benchmark::benchmark_main)

pkg_check_modules(peers QUIET IMPORTED_TARGET webrtc-audio-processing speexdsp)
if(peers_FOUND)
  earshot_program(enhance-peers enhance_peers.cpp)
  target_link_libraries(enhance-peers PRIVATE earshot::enhance earshot_scenes PkgConfig::peers)
endif()

if(EARSHOT_LIBTORCH)
  earshot_program(speaker-calibration speaker_calibration.cpp)
  target_link_libraries(speaker-calibration PRIVATE earshot::train earshot::speaker earshot::nn)
  earshot_program(extractor-peers extractor_peers.cpp)
  target_link_libraries(extractor-peers PRIVATE earshot::train earshot::extract earshot::nn earshot_libtorch benchmark::benchmark_main)
endif()
