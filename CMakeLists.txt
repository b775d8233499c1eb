# cmake-js builds what only the tests need: the scripted driver, and the addon under a sanitizer.
# The addon that ships comes from binding.gyp.
#
#   node scripts/build-scripted.mjs
#   npx cmake-js build --out build-asan --target opencl --CDSANITIZE=address,undefined
cmake_minimum_required(VERSION 3.19)
project(opencl_ts CXX)

set(SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize= takes them")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_SHARED_MODULE_PREFIX "")
find_package(Threads REQUIRED)
include_directories(native)
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})
add_compile_options(-Wall -Wextra -Werror)
if(SANITIZE)
  add_compile_options(-fsanitize=${SANITIZE} -fno-omit-frame-pointer -g)
  # Node exports its own, unchecked copies of some templates, such as the count of a shared_ptr.
  add_link_options(-fsanitize=${SANITIZE} -Wl,-Bsymbolic)
endif()

# One unoptimised unit, because a first `npm test` waits for it.
file(GLOB scripted_sources CONFIGURE_DEPENDS test/scripted/*.cc)
add_library(scripted MODULE ${scripted_sources})
set_target_properties(scripted PROPERTIES SUFFIX ".so" UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(scripted PRIVATE -O0)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS native/sources.gypi)
file(READ native/sources.gypi source_list)
string(JSON source_count LENGTH "${source_list}" sources)
math(EXPR last_source "${source_count} - 1")
add_library(opencl MODULE EXCLUDE_FROM_ALL)
foreach(index RANGE ${last_source})
  string(JSON source GET "${source_list}" sources ${index})
  target_sources(opencl PRIVATE native/${source})
endforeach()
set_target_properties(opencl PROPERTIES SUFFIX ".node")
target_include_directories(opencl SYSTEM PRIVATE ${CMAKE_JS_INC})
