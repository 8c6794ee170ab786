add_library(MultiRampPlugin MODULE Plugin.cpp)
target_link_libraries(MultiRampPlugin PRIVATE MultiRampPasses)
target_compile_definitions(MultiRampPlugin PRIVATE
  MULTIRAMP_VERSION="${PROJECT_VERSION}")
set_target_properties(MultiRampPlugin PROPERTIES PREFIX "")
multiramp_export_only(MultiRampPlugin "mlirGet*PluginInfo")
