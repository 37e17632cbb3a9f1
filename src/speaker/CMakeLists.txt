earshot_module(speaker USES core nn SOURCES
  architecture.cpp
  clustering/clustering.cpp
  detection/talkers.cpp
  embedding/equaliser.cpp embedding/survey.cpp
  features/band_features.cpp features/mel.cpp)
earshot_embed(earshot_speaker activity activity.safetensors)
target_link_libraries(earshot_speaker PUBLIC earshot::core PRIVATE earshot::nn)
