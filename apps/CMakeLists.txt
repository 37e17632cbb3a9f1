find_package(CLI11 2.1 REQUIRED)

add_library(earshot_apps STATIC
  common/batch.cpp common/command_line.cpp common/console.cpp common/inputs.cpp common/interrupt.cpp
  common/names.cpp common/plan.cpp common/processor_check.cpp common/stored_timeline.cpp common/track_folder.cpp
  common/timeline_format.cpp common/transcripts.cpp)
earshot_configure(earshot_apps)
target_include_directories(earshot_apps PUBLIC .)
target_compile_definitions(earshot_apps PRIVATE EARSHOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(earshot_apps PUBLIC earshot::pipeline CLI11::CLI11 nlohmann_json::nlohmann_json)

add_library(earshot_voice_apps STATIC common/tracks.cpp common/voices.cpp)
earshot_configure(earshot_voice_apps)
target_link_libraries(earshot_voice_apps PUBLIC earshot_apps earshot::pipeline)

foreach(tool enhance diarize embed extract calibrate simulate)
  earshot_program(earshot-${tool} ${tool}.cpp)
  target_link_libraries(earshot-${tool} PRIVATE earshot_apps)
endforeach()
earshot_program(earshot-score score/audio.cpp score/main.cpp score/timelines.cpp)
target_link_libraries(earshot-score PRIVATE earshot_apps earshot::eval)
target_link_libraries(earshot-simulate PRIVATE earshot::eval)
target_link_libraries(earshot-enhance PRIVATE earshot::enhance)
target_link_libraries(earshot-diarize PRIVATE earshot_voice_apps)
target_link_libraries(earshot-embed PRIVATE earshot_voice_apps)
target_link_libraries(earshot-extract PRIVATE earshot_voice_apps)

if(EARSHOT_LIBTORCH)
  earshot_program(earshot-train train.cpp)
  target_link_libraries(earshot-train PRIVATE earshot_apps earshot::train)
endif()

set(EARSHOT_SAMPLES_ROOT /usr/share CACHE PATH "Holds the speech of pocketsphinx-testdata and asterisk-core-sounds-en-g722")
add_library(earshot_scenes STATIC demo/scenes.cpp)
earshot_configure(earshot_scenes)
target_include_directories(earshot_scenes PUBLIC .)
target_compile_definitions(earshot_scenes PRIVATE EARSHOT_SAMPLES_ROOT="${EARSHOT_SAMPLES_ROOT}")
target_link_libraries(earshot_scenes PUBLIC earshot::eval)
earshot_program(earshot-demo demo/main.cpp)
target_link_libraries(earshot-demo PRIVATE earshot_scenes)
