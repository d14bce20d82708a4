<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="esmark" tests="{{ length(cases) }}" failures="{{ totals.failure }}" errors="{{ totals.error }}" time="{{ seconds }}">
  <testsuite name="esmark {{ command }}" tests="{{ length(cases) }}" failures="{{ totals.failure }}" errors="{{ totals.error }}" skipped="{{ totals.skipped }}" time="{{ seconds }}" timestamp="{{ started }}" hostname="{{ machine.host }}">
    <properties>
      <property name="verdict" value="{{ verdict }}"/>
      <property name="subject" value="{{ subject }}"/>
    </properties>
    {% for case in cases %}
    <testcase name="{{ case.id }}" classname="{{ case.subject }}" time="{{ case.seconds }}">
      {% if existsIn(case, "element") %}
      <{{ case.element }} message="{{ case.reason }}"/>
      {% endif %}
      <system-out>{{ join(case.checks, "; ") }}</system-out>
    </testcase>
    {% endfor %}
  </testsuite>
</testsuites>
