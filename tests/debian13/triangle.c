// A Direct3D 11 game. It draws a triangle for as many frames as its argument says, or for ever, and exits
// with 42.
#define COBJMACROS
#include <d3d11.h>
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) (FAILED(call) ? (fputs(#call " failed\n", stderr), exit(1)) : (void)0)

enum { size = 500 };

static const char shaders[] =
    "float4 vertex(uint i : SV_VertexID) : SV_Position {"
    "  return float4(i * 0.6 - 0.6, i == 1 ? 0.4 : -0.8, 0, 1);"
    "}"
    "float4 pixel(float4 at : SV_Position) : SV_Target { return float4(at.xy / 500, 0.2, 1); }";

static ID3DBlob* compile(const char* entry, const char* profile) {
  ID3DBlob* code;
  MUST(D3DCompile(shaders, sizeof shaders - 1, NULL, NULL, NULL, entry, profile, 0, 0, &code, NULL));
  return code;
}

static void set_shaders(ID3D11Device* device, ID3D11DeviceContext* context) {
  ID3D11VertexShader* vertex;
  ID3DBlob* code = compile("vertex", "vs_4_0");
  MUST(ID3D11Device_CreateVertexShader(device, ID3D10Blob_GetBufferPointer(code),
                                       ID3D10Blob_GetBufferSize(code), NULL, &vertex));
  ID3D11DeviceContext_VSSetShader(context, vertex, NULL, 0);

  ID3D11PixelShader* pixel;
  code = compile("pixel", "ps_4_0");
  MUST(ID3D11Device_CreatePixelShader(device, ID3D10Blob_GetBufferPointer(code),
                                      ID3D10Blob_GetBufferSize(code), NULL, &pixel));
  ID3D11DeviceContext_PSSetShader(context, pixel, NULL, 0);
}

int main(int argc, char** argv) {
  RegisterClassA(&(WNDCLASSA){.lpfnWndProc = DefWindowProcA, .lpszClassName = "game"});
  // Where vkcube opens, which is where main_job.sh looks.
  const HWND window =
      CreateWindowA("game", "Triangle", WS_POPUP | WS_VISIBLE, 100, 100, size, size, NULL, NULL, NULL, NULL);

  const DXGI_SWAP_CHAIN_DESC description = {.BufferDesc.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                            .SampleDesc.Count = 1,
                                            .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                            .BufferCount = 2,
                                            .OutputWindow = window,
                                            .Windowed = TRUE,
                                            .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
  IDXGISwapChain* swapchain;
  ID3D11Device* device;
  ID3D11DeviceContext* context;
  MUST(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION,
                                     &description, &swapchain, &device, NULL, &context));
  ID3D11Resource* image;
  ID3D11RenderTargetView* target;
  MUST(IDXGISwapChain_GetBuffer(swapchain, 0, &IID_ID3D11Resource, (void**)&image));
  MUST(ID3D11Device_CreateRenderTargetView(device, image, NULL, &target));
  set_shaders(device, context);
  ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  ID3D11DeviceContext_RSSetViewports(context, 1, (&(D3D11_VIEWPORT){0, 0, size, size, 0, 1}));

  for (int frame = 0; argc < 2 || frame < atoi(argv[1]); ++frame) {
    for (MSG message; PeekMessageA(&message, NULL, 0, 0, PM_REMOVE);) DispatchMessageA(&message);
    ID3D11DeviceContext_OMSetRenderTargets(context, 1, &target, NULL);
    ID3D11DeviceContext_ClearRenderTargetView(context, target, ((float[]){0.2F, 0.4F, 0.6F, 1}));
    ID3D11DeviceContext_Draw(context, 3, 0);
    MUST(IDXGISwapChain_Present(swapchain, 1, 0));
  }
  // Like many games, it releases nothing.
  return 42;
}
