; The kernel that scripts/setup shows computes what its IR says.
; RUN: %check-kernel --mcpu gfx900 %S/../examples/brighten.ll | FileCheck %s
; CHECK: pass: {{[0-9]+}} words agree with the host
