find_program(MULTIRAMP_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
configure_file(lit.site.cfg.in lit.site.cfg @ONLY)
add_test(NAME lit COMMAND ${MULTIRAMP_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
