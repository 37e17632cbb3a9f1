earshot_module(eval assignment.cpp diarization_error.cpp mixing.cpp room.cpp si_sdr.cpp)
target_link_libraries(earshot_eval PUBLIC earshot::core)
