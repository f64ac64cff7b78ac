find_program(GLSLANG glslangValidator REQUIRED)

# Compiles a GLSL file and embeds it in `target`: quad.vert becomes embedded_quad_vert().
function(ringside_shader target file)
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/shaders OUTPUT_VARIABLE source)
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv)
  add_custom_command(OUTPUT ${output}
    COMMAND ${GLSLANG} -V --quiet --depfile ${output}.d -o ${output} ${source}
    DEPENDS ${source} DEPFILE ${output}.d VERBATIM)
  ringside_embed(${target} ${name} ${output})
endfunction()
