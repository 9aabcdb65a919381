// RUN: run %s -e fp8 --block 64 --target gfx950
// RUN: run %s -e fp8 --block 64 --target gfx942
// EXIT: 1
// ERR: `amdgpu.mfma` needs the format f8E4M3FN that gfx942 lacks
// ERR: its 8-bit floats are f8E4M3FNUZ and f8E5M2FNUZ
// RUN: run %s -e fp8 --block 64 --target gfx1100
// EXIT: 1
// ERR: `amdgpu.mfma` needs a 16x16x32 MFMA from fp8 to f32 that gfx1100 lacks
// ERR: these chips have it: gfx940, gfx941, gfx942, gfx950
// With no chip, an MFMA is enough to tell the size of a subgroup.
// RUN: run %s -e fp8 --block 64
// RUN: run %s -e rows --block 64 --target gfx90a
// RUN: run %s -e rows --block 64 --target gfx1201
// EXIT: 1
// ERR: `amdgpu.dpp` needs a move across rows that gfx1201 lacks
// ERR: `llvm.amdgcn.buffer.wbinvl1.vol` needs an instruction that gfx1201 lacks
gpu.func @fp8(%a: vector<8xf8E4M3FN>, %c: vector<4xf32>) kernel {
  %d = amdgpu.mfma 16x16x32 %a * %a + %c : vector<8xf8E4M3FN>, vector<8xf8E4M3FN>, vector<4xf32>
  gpu.return
}

gpu.func @rows(%x: f32) kernel {
  %y = amdgpu.dpp %x %x row_bcast_15 : f32
  llvm.call_intrinsic "llvm.amdgcn.buffer.wbinvl1.vol"() : () -> ()
  gpu.return
}

// RUN: run %s -e other_vendor --block 32 --target sm_80
// EXIT: 1
// ERR: `rocdl.readfirstlane` needs an instruction that sm_80 lacks
// ERR: `rocdl.wait.asyncmark` needs an instruction that sm_80 lacks
gpu.func @other_vendor(%x: i32) kernel {
  %first = rocdl.readfirstlane %x : i32
  rocdl.wait.asyncmark 0
  gpu.return
}
