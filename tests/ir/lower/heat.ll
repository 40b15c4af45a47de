; Hot code gets the fast form and cold code the small one, by static branch probabilities.

; RUN: atomtool lower %s --cpu sm_80 --remarks -o /dev/null 2>&1 | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK: 'branches': atomic fmax f32 became a native instruction
; CHECK: 'branches': atomic fmin f32 became a CAS loop: {{.*}}; this is the small form
define void @branches(ptr %p, float %v, i1 %rare) {
  atomicrmw fmax ptr %p, float %v monotonic
  br i1 %rare, label %cold, label %exit, !prof !{!"branch_weights", i32 1, i32 2000}
cold:
  atomicrmw fmin ptr %p, float %v monotonic
  br label %exit
exit:
  ret void
}

; CHECK: 'small': atomic fmax f32 became a CAS loop
define void @small(ptr %p, float %v) optsize {
  atomicrmw fmax ptr %p, float %v monotonic
  ret void
}

; The integer form may touch memory twice.
; CHECK: 'device_register': atomic fmax f32 became a CAS loop
define void @device_register(ptr %p, float %v) {
  atomicrmw volatile fmax ptr %p, float %v monotonic
  ret void
}
