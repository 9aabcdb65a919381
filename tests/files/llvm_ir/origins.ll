; A finding leads with the user's line, and then lists the calls that it was inlined into.
; RUN: run %s --block 2 --input 0=1xi32
; EXIT: 1
; ERR: out-of-bounds
; ERR: fill.cu:3
; ERR: fill.cu:8
; RUN: run %s --block 1 --input 0=1xi32 --watch %id
; OUT: %id
; RUN: profile %s --target sm_80 --block 32 --input 0=32xi32
; OUT: store i32
; SIM-ONLY: it shows a finding
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @_Z4fillPi(ptr %out) !dbg !3 {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !6
  %own = getelementptr i32, ptr %out, i32 %id, !dbg !6
  store i32 1, ptr %own, !dbg !7
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "fill.cu", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "fill", scope: !1, file: !1, line: 7, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "put", scope: !1, file: !1, line: 2, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{})
!6 = distinct !DILocation(line: 8, column: 3, scope: !3)
!7 = !DILocation(line: 3, column: 6, scope: !4, inlinedAt: !6)
