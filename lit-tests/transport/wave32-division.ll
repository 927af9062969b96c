; Each division passes a flag through the low half of VCC. The round trip through MIR must lose none of those writes.
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 < %s | grep vcc_lo > %t.stock
; RUN: rllc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 --rllc-transport=mir --rllc-passes=none --rllc-always-resume \
; RUN:   --rllc-strict < %s | grep vcc_lo > %t.resumed
; RUN: diff %t.stock %t.resumed

define <4 x float> @quotients(<4 x float> %a, <4 x float> %b) {
  %quotient = fdiv <4 x float> %a, %b
  ret <4 x float> %quotient
}
