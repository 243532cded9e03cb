<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="hbrun" tests="12" failures="2" errors="2" time="7.432">
  <testsuite name="mblog" tests="2" failures="0" errors="0" time="0.012" skipped="0" timestamp="2024-05-06T07:08:09" file="suite/mblog.yaml">
    <properties>
      <property name="target" value="embedded"></property>
      <property name="seed" value="1"></property>
    </properties>
    <testcase name="load posts" classname="suite/mblog" time="0.009"></testcase>
    <testcase name="get posts" classname="suite/mblog" time="0.000"></testcase>
  </testsuite>
  <testsuite name="ycsb" tests="3" failures="0" errors="0" time="7.200" skipped="1" timestamp="2024-05-06T07:08:09" file="suite/ycsb.yaml">
    <properties>
      <property name="target" value="embedded"></property>
      <property name="seed" value="1"></property>
    </properties>
    <testcase name="read mostly" classname="suite/ycsb" time="7.100">
      <system-out>read mostly  200,000 operations in 7.1 s, 28,169/s, 16 workers, requested 30,000/s&#xA;operation    count  errors     mean     p50      p95      p99    p99.9      max&#xA;read       190,000       0   494 µs  412 µs   824 µs  1.65 ms  4.53 ms  16.5 ms&#xA;update      10,000       0  1.12 ms  930 µs  1.86 ms  3.72 ms  10.2 ms  37.2 ms&#xA;scan             0       0        -       -        -        -        -        -&#xA;&#xA;warning: the result depends on when HBase flushes&#xA;    --&gt; suite/ycsb.yaml:17:9&#xA;  17 |         get: {table: usertable, row: a, versions: 5}&#xA;     |         ^&#xA;  hint  add a flush step before the read</system-out>
    </testcase>
    <testcase name="read mostly (skipped check)" classname="suite/ycsb" time="0.000">
      <skipped message="latency on the embedded engine is not representative of HBase"></skipped>
      <system-out>skipped check: latency on the embedded engine is not representative of HBase&#xA;    --&gt; suite/ycsb.yaml:20:13&#xA;  20 |       that: result.p99 &lt; 20ms&#xA;     |             ^&#xA;  hint  run with --target</system-out>
    </testcase>
    <testcase name="ramp" classname="suite/ycsb" time="2.000">
      <system-out>ramp  400 operations in 2 s, 200/s, 4 workers, 2 stages, 1 transient error&#xA;operation  count  errors    mean   p50   p95   p99  p99.9    max&#xA;read         400       0  1.2 ms  1 ms  2 ms  4 ms  11 ms  40 ms&#xA;linearizability checked on 400 calls of 10 rows, with 1 write of unknown outcome&#xA;&#xA;  stage 1: 100 operations in 1 s, 100/s, 4 workers, requested 100/s&#xA;  operation  count  errors    mean   p50   p95   p99  p99.9    max&#xA;  read         100       0  1.2 ms  1 ms  2 ms  4 ms  11 ms  40 ms&#xA;&#xA;  stage 2: 300 operations in 1 s, 300/s, 4 workers, requested 300/s&#xA;  operation  count  errors    mean   p50   p95   p99  p99.9    max&#xA;  read         300       0  1.2 ms  1 ms  2 ms  4 ms  11 ms  40 ms&#xA;&#xA;  during      count  errors  first at  longest&#xA;  1. split t      1       0       1 s   400 ms&#xA;  2. flush t      1       1     1.8 s     1 ms&#xA;&#xA;ramp&#xA;during     count  errors  first at  longest&#xA;1. move t      1       0       1 s      1 s</system-out>
    </testcase>
  </testsuite>
  <testsuite name="calllog" tests="3" failures="2" errors="0" time="0.038" skipped="1" timestamp="2024-05-06T07:08:09" file="suite/calllog.yaml">
    <properties>
      <property name="target" value="embedded"></property>
      <property name="seed" value="2019"></property>
    </properties>
    <testcase name="March, newest first" classname="suite/calllog" time="0.021">
      <failure message="the rows differ from the records" type="failed"><![CDATA[failed: the rows differ from the records
   --> suite/ops.yaml:9:7
  9 |       records:
    |       ^
  in step  March, newest first (suite/calllog.yaml:31:5)
           with u = {phone: "15812345678"}
  in step  scan calllog (suite/ops.yaml:4:9)
           with month = 3

  expected 1,204 rows, actual 1,192: 13 missing, 1 extra, 1 changed, 1 misplaced
  missing    15812345678_\x7F\xFF\xFE\x96  expected as row 3
               cf:date  20190331235959
               cf:n     ""
               … 2 more cells not shown
               from record  {phone: "15812345678", at: 2019-03-31T23:59:59Z}
  extra      15812345679_0  returned as row 1,192
               cf:date  20190228235959
  changed    15812345678_1  returned as row 4
               cf:count  expected  \x00\x00\x00\x07
                         actual    \x00\x00\x00\x08
                                               ^
               cf:dnum   expected  17700000000
                         actual    (no cell)
               cf:name   expected  "Ann"
                         actual    "Ann "
               cf:page   expected  …um</p><p>lorem ipsum</p>old<p>lorem ipsum</p><p>lorem ipsum</p><p>lorem ipsu…
                         actual    …um</p><p>lorem ipsum</p>new<p>lorem ipsum</p><p>lorem ipsum</p><p>lorem ipsu…
                                                            ^
  misplaced  15812345678_10  expected as row 11, returned as row 5
  … 12 more missing not shown

… 9 more problems of this step not shown

to repeat: hbrun run suite/calllog.yaml --seed 2019]]></failure>
    </testcase>
    <testcase name="scan calllog" classname="suite/calllog" time="0.001">
      <failure message="the count differs" type="failed"><![CDATA[failed: the count differs
     --> suite/calllog.yaml:100:14
  100 |     expect: {count: 10}
      |              ^
  expected  10
  actual    9

to repeat: hbrun run suite/calllog.yaml --seed 2019]]></failure>
    </testcase>
    <testcase name="scan calllog (2)" classname="suite/calllog" time="0.000">
      <skipped></skipped>
    </testcase>
  </testsuite>
  <testsuite name="suite/typo.yaml" tests="1" failures="0" errors="1" time="0.000" skipped="0" timestamp="2024-05-06T07:08:09" file="suite/typo.yaml">
    <properties>
      <property name="target" value="embedded"></property>
      <property name="seed" value="0"></property>
    </properties>
    <testcase name="(scenario)" classname="suite/typo" time="0.000">
      <error message="scan has no option &#34;prefx&#34;" type="invalid"><![CDATA[error: scan has no option "prefx"
   --> suite/typo.yaml:7:22
  7 |   - scan: {table: t, prefx: a}
    |                      ^
  hint  did you mean "prefix"?

to repeat: hbrun run suite/typo.yaml]]></error>
    </testcase>
  </testsuite>
  <testsuite name="job" tests="2" failures="0" errors="1" time="0.000" skipped="1" timestamp="2024-05-06T07:08:09" file="suite/job.yaml">
    <properties>
      <property name="target" value="embedded"></property>
      <property name="seed" value="1"></property>
    </properties>
    <testcase name="(scenario)" classname="suite/job" time="0.000">
      <error message="the embedded engine does not support exec" type="aborted"><![CDATA[aborted: the embedded engine does not support exec

to repeat: hbrun run suite/job.yaml]]></error>
    </testcase>
    <testcase name="exec python3" classname="suite/job" time="0.000">
      <skipped></skipped>
    </testcase>
  </testsuite>
  <testsuite name="suite/old.yaml" tests="1" failures="0" errors="0" time="0.000" skipped="1" timestamp="2024-05-06T07:08:09" file="suite/old.yaml">
    <properties>
      <property name="target" value="embedded"></property>
      <property name="seed" value="0"></property>
    </properties>
    <testcase name="(file)" classname="suite/old" time="0.000">
      <skipped message="suite/old.yaml never runs: it has no steps, and no scenario includes it"></skipped>
      <system-out>warning: suite/old.yaml never runs: it has no steps, and no scenario includes it&#xA;   --&gt; suite/old.yaml&#xA;  hint  add steps</system-out>
    </testcase>
  </testsuite>
</testsuites>
