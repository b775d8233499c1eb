import headers from 'node-api-headers';

/**
 * C source that stands in for node.lib. An import table names its module, which would tie the addon to a host
 * called node.exe. This defines the table's slots instead, and fills them from the running program, such as
 * Electron, or from the library that holds Node where it is embedded.
 */
export function windowsImports() {
  const { js_native_api_symbols, node_api_symbols } = headers.symbols.v8;
  const names = [...js_native_api_symbols, ...node_api_symbols];
  return `#include <windows.h>

${names.map((name) => `FARPROC __imp_${name};`).join('\n')}

__attribute__((constructor)) static void findNodeApi(void) {
  HMODULE host = GetModuleHandleW(NULL);
  if (!GetProcAddress(host, "napi_create_object")) host = GetModuleHandleW(L"libnode.dll");
${names.map((name) => `  __imp_${name} = GetProcAddress(host, "${name}");`).join('\n')}
}
`;
}
