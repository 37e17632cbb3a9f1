earshot_module(speaker USES core nn SOURCES
  architecture.cpp model.cpp
  clustering/clustering.cpp clustering/observations.cpp clustering/resegmentation.cpp
  detection/pyannet.cpp detection/segmentation.cpp detection/sliding_window.cpp detection/fast_detector.cpp
  embedding/calibration.cpp embedding/cam_plus_plus.cpp embedding/embed.cpp embedding/turn_embeddings.cpp
  embedding/windows.cpp
  features/band_features.cpp features/mel.cpp)
earshot_embed(earshot_speaker activity activity.safetensors)
earshot_embed(earshot_speaker segmentation ${EARSHOT_SEGMENTATION_FILE})
earshot_embed(earshot_speaker speaker_model speaker.safetensors)
target_link_libraries(earshot_speaker PUBLIC earshot::core PRIVATE earshot::nn)
