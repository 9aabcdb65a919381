; ModuleID = 'examples/block_sum.cu'
source_filename = "examples/block_sum.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@_ZZ9block_sumPKfPfE7partial = internal unnamed_addr addrspace(3) global [128 x float] undef, align 4

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @_Z9block_sumPKfPf(ptr noundef readonly captures(none) %0, ptr noundef writeonly captures(none) %1) local_unnamed_addr #0 !dbg !12 {
  %3 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !15
  %4 = zext nneg i32 %3 to i64, !dbg !19
  %5 = getelementptr inbounds nuw float, ptr %0, i64 %4, !dbg !19
  %6 = load float, ptr %5, align 4, !dbg !19, !tbaa !20
  %7 = getelementptr inbounds nuw float, ptr addrspacecast (ptr addrspace(3) @_ZZ9block_sumPKfPfE7partial to ptr), i64 %4, !dbg !22
  store float %6, ptr %7, align 4, !dbg !23, !tbaa !20
  tail call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !24
  br label %10, !dbg !25

8:                                                ; preds = %23
  %9 = icmp eq i32 %3, 0, !dbg !26
  br i1 %9, label %26, label %28, !dbg !26

10:                                               ; preds = %2, %23
  %11 = phi i32 [ 64, %2 ], [ %24, %23 ]
  %12 = icmp samesign ult i32 %3, %11, !dbg !27
  br i1 %12, label %13, label %20, !dbg !27

13:                                               ; preds = %10
  %14 = add nuw nsw i32 %11, %3
  %15 = zext nneg i32 %14 to i64
  %16 = getelementptr inbounds nuw float, ptr addrspacecast (ptr addrspace(3) @_ZZ9block_sumPKfPfE7partial to ptr), i64 %15
  %17 = load float, ptr %16, align 4, !dbg !28, !tbaa !20
  %18 = load float, ptr %7, align 4, !dbg !29, !tbaa !20
  %19 = fadd contract float %17, %18, !dbg !29
  store float %19, ptr %7, align 4, !dbg !29, !tbaa !20
  br label %20, !dbg !30

20:                                               ; preds = %13, %10
  %21 = icmp samesign ugt i32 %11, 32, !dbg !31
  br i1 %21, label %22, label %23, !dbg !31

22:                                               ; preds = %20
  tail call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !32
  br label %23, !dbg !32

23:                                               ; preds = %20, %22
  %24 = lshr i32 %11, 1, !dbg !33
  %25 = icmp eq i32 %24, 0, !dbg !34
  br i1 %25, label %8, label %10, !dbg !25, !llvm.loop !35

26:                                               ; preds = %8
  %27 = load float, ptr addrspacecast (ptr addrspace(3) @_ZZ9block_sumPKfPfE7partial to ptr), align 4, !dbg !39, !tbaa !20
  store float %27, ptr %1, align 4, !dbg !40, !tbaa !20
  br label %28, !dbg !41

28:                                               ; preds = %26, %8
  ret void, !dbg !42
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #2

attributes #0 = { convergent mustprogress noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx80,+sm_80" "uniform-work-group-size"="true" }
attributes #1 = { convergent nocallback nounwind }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}
!llvm.ident = !{!7}
!llvm.errno.tbaa = !{!8}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "examples/block_sum.cu", directory: ".")
!2 = !{i32 7, !"Dwarf Version", i32 2}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!6 = !{i32 7, !"frame-pointer", i32 2}
!7 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C++ TBAA"}
!12 = distinct !DISubprogram(name: "block_sum", scope: !1, file: !1, line: 11, type: !13, scopeLine: 11, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!13 = !DISubroutineType(types: !14)
!14 = !{}
!15 = !DILocation(line: 53, column: 27, scope: !16, inlinedAt: !18)
!16 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !17, file: !17, line: 53, type: !13, scopeLine: 53, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!17 = !DIFile(filename: "__clang_cuda_builtin_vars.h", directory: "")
!18 = distinct !DILocation(line: 13, column: 16, scope: !12)
!19 = !DILocation(line: 14, column: 16, scope: !12)
!20 = !{!21, !21, i64 0}
!21 = !{!"float", !10, i64 0}
!22 = !DILocation(line: 14, column: 3, scope: !12)
!23 = !DILocation(line: 14, column: 14, scope: !12)
!24 = !DILocation(line: 15, column: 3, scope: !12)
!25 = !DILocation(line: 17, column: 3, scope: !12)
!26 = !DILocation(line: 23, column: 9, scope: !12)
!27 = !DILocation(line: 18, column: 11, scope: !12)
!28 = !DILocation(line: 19, column: 21, scope: !12)
!29 = !DILocation(line: 19, column: 18, scope: !12)
!30 = !DILocation(line: 19, column: 7, scope: !12)
!31 = !DILocation(line: 20, column: 16, scope: !12)
!32 = !DILocation(line: 21, column: 7, scope: !12)
!33 = !DILocation(line: 17, column: 49, scope: !12)
!34 = !DILocation(line: 17, column: 37, scope: !12)
!35 = distinct !{!35, !25, !36, !37, !38}
!36 = !DILocation(line: 22, column: 3, scope: !12)
!37 = !{!"llvm.loop.mustprogress"}
!38 = !{!"llvm.loop.unroll.disable"}
!39 = !DILocation(line: 24, column: 12, scope: !12)
!40 = !DILocation(line: 24, column: 10, scope: !12)
!41 = !DILocation(line: 24, column: 5, scope: !12)
!42 = !DILocation(line: 25, column: 1, scope: !12)
