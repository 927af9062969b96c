# Routes AMD device code through rllc, on any LLVM from 14 to 22.
#
#   rllc_add_code_object(NAME GPU gfx90a SOURCES FILE... [COMPILE_OPTIONS FLAG...] [RLLC_OPTIONS FLAG...])
#
# makes the target NAME, which builds NAME.hsaco from OpenCL C (.cl), HIP (.hip), C or LLVM IR. Set RLLC_CLANG to choose
# the release: llc and ld.lld are taken from beside it.

find_program(RLLC_EXECUTABLE rllc HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" REQUIRED)
find_program(RLLC_CLANG NAMES clang-22 clang REQUIRED)
get_filename_component(_rllc_tools "${RLLC_CLANG}" REALPATH)
get_filename_component(_rllc_tools "${_rllc_tools}" DIRECTORY)
find_program(RLLC_LLC llc PATHS "${_rllc_tools}" NO_DEFAULT_PATH REQUIRED)
find_program(RLLC_LLD NAMES ld.lld ld.lld-22 HINTS "${_rllc_tools}" REQUIRED)

function(rllc_add_code_object name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" GPU "SOURCES;COMPILE_OPTIONS;RLLC_OPTIONS")
  if(NOT ARG_GPU OR NOT ARG_SOURCES OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "rllc_add_code_object(${name}) needs GPU and SOURCES, and takes only COMPILE_OPTIONS and RLLC_OPTIONS besides")
  endif()
  # Each function's attributes carry a feature such as :xnack-.
  string(REGEX REPLACE ":.*" "" processor "${ARG_GPU}")
  set(level ${ARG_COMPILE_OPTIONS})
  list(FILTER level INCLUDE REGEX "^-O[0-3]$")
  list(POP_BACK level level)

  set(objects "")
  foreach(source IN LISTS ARG_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    list(LENGTH objects number)
    set(stem "${CMAKE_CURRENT_BINARY_DIR}/${name}.${number}")
    set(device -target amdgcn-amd-amdhsa "-mcpu=${ARG_GPU}")
    if(source MATCHES "\\.hip$")
      set(device --cuda-device-only "--offload-arch=${ARG_GPU}")
    endif()
    if(source MATCHES "\\.(ll|bc)$")
      set(module "${source}")
    else()
      set(module "${stem}.bc")
      add_custom_command(
        OUTPUT "${module}" DEPENDS "${source}" DEPFILE "${stem}.d" VERBATIM
        COMMAND "${RLLC_CLANG}" ${device} ${ARG_COMPILE_OPTIONS} -c -emit-llvm -MD -MF "${stem}.d" "${source}" -o "${module}")
    endif()
    add_custom_command(
      OUTPUT "${stem}.o" DEPENDS "${module}" "${RLLC_EXECUTABLE}" "${RLLC_LLC}" VERBATIM
      COMMAND "${CMAKE_COMMAND}" -E env "RLLC_LLC=${RLLC_LLC}" "${RLLC_EXECUTABLE}" -mtriple=amdgcn-amd-amdhsa
              "-mcpu=${processor}" ${level} -relocation-model=pic -filetype=obj ${ARG_RLLC_OPTIONS} "${module}" -o "${stem}.o")
    list(APPEND objects "${stem}.o")
  endforeach()

  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.hsaco")
  add_custom_command(OUTPUT "${output}" DEPENDS ${objects} VERBATIM COMMAND "${RLLC_LLD}" -shared ${objects} -o "${output}")
  add_custom_target(${name} ALL DEPENDS "${output}")
endfunction()
