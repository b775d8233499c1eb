{
  "targets": [
    {
      "target_name": "opencl",
      "includes": ["native/sources.gypi"],
      "include_dirs": ["native", "<!(node -p \"require('node-addon-api').include_dir\")"],
      "conditions": [
        ["OS=='linux'", {
          "cflags_cc": ["-fvisibility=hidden"],
          "libraries": ["-ldl"]
        }],
        ["OS=='mac'", {
          "xcode_settings": { "MACOSX_DEPLOYMENT_TARGET": "11.0", "GCC_SYMBOLS_PRIVATE_EXTERN": "YES" }
        }]
      ]
    }
  ]
}
