earshot_module(speaker USES core nn SOURCES
  architecture.cpp
  clustering/clustering.cpp
  detection/pyannet.cpp detection/talkers.cpp
  embedding/cam_plus_plus.cpp embedding/equaliser.cpp embedding/survey.cpp
  features/band_features.cpp features/mel.cpp)
earshot_embed(earshot_speaker activity activity.safetensors)
earshot_embed(earshot_speaker segmentation ${EARSHOT_SEGMENTATION_FILE})
target_link_libraries(earshot_speaker PUBLIC earshot::core PRIVATE earshot::nn)
