<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="esmark" tests="{{ tests }}" failures="{{ failure }}" errors="{{ error }}" time="{{ seconds }}">
  {% for suite in suites %}
  <testsuite name="esmark {{ suite.command }}" tests="{{ length(suite.cases) }}" failures="{{ suite.totals.failure }}" errors="{{ suite.totals.error }}" skipped="{{ suite.totals.skipped }}" time="{{ suite.seconds }}" timestamp="{{ suite.started }}" hostname="{{ suite.machine.host }}">
    <properties>
      <property name="verdict" value="{{ suite.verdict }}"/>
      <property name="subject" value="{{ suite.subject }}"/>
    </properties>
    {% for case in suite.cases %}
    <testcase name="{{ case.id }}" classname="{{ case.subject }}" time="{{ case.seconds }}">
      {% if existsIn(case, "element") %}
      <{{ case.element }} message="{{ case.reason }}"/>
      {% endif %}
      <system-out>{{ join(case.checks, "; ") }}</system-out>
    </testcase>
    {% endfor %}
  </testsuite>
  {% endfor %}
</testsuites>
