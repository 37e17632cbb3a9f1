earshot_module(pipeline USES core speaker diarize extract SOURCES
  diarize.cpp
  channels/bleed.cpp channels/by_channel.cpp channels/copies.cpp channels/layout.cpp channels/own_channel.cpp
  report/preview.cpp report/report.cpp)
target_link_libraries(earshot_pipeline PUBLIC earshot::diarize earshot::extract PRIVATE $<BUILD_INTERFACE:Boost::headers>)
