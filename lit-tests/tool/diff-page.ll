; The page as a browser builds it. The embedded data follows `main`, so that no check can match it.
; REQUIRES: browser
; RUN: rllc-tool diff --html %t.html %S/Inputs/changed.ll %S/Inputs/unchanged.ll -- -mcpu=gfx900

; RUN: %browser --dump-dom file://%t.html | FileCheck --implicit-check-not='<img' %s
; CHECK:      <main><h1>llc against rllc</h1>
; CHECK-SAME: Functions: 3, of which 2 changed.
; CHECK-SAME: <a href="#0">&lt;/script&gt;&lt;img src=x&gt;{{[{][{]style[}][}]}}&amp;amp;</a>
; CHECK-SAME: <span class="good">4 → 3</span>
; CHECK-SAME: <a href="#1">high_byte</a>
; CHECK-SAME: <span class="bad">3 → 4</span>
; CHECK-NOT:  twice
; CHECK-SAME: </main>

; RUN: %browser --dump-dom 'file://%t.html#1' | FileCheck --check-prefix=DETAIL --implicit-check-not='<img' %s
; DETAIL:      <h1>high_byte</h1><p>Rewrites: sdwa-guard (1)</p>
; DETAIL-SAME: <polyline class="llc" points="{{[0-9., ]+}}"></polyline><polyline class="rllc" points="{{[0-9., ]+}}">
; DETAIL-SAME: rllc: peak 2
; DETAIL-SAME: <div class="only-llc" data-live="2"> v_add_u32_sdwa
; DETAIL-SAME: <div class="only-rllc" data-live="2"> v_ashrrev_i16
; DETAIL-SAME: </main>
