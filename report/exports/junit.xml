<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="esmark" tests="{{ tests }}" failures="{{ failure }}" errors="{{ error }}" time="{{ seconds }}">
  {% for suite in suites %}
  <testsuite name="esmark {{ suite.command }}" tests="{{ length(suite.cases) }}" failures="{{ suite.totals.failure }}" errors="{{ suite.totals.error }}" skipped="{{ suite.totals.skipped }}" time="{{ suite.seconds }}" timestamp="{{ suite.started }}" hostname="{{ suite.host }}">
    <properties>
      <property name="verdict" value="{{ suite.verdict }}"/>
      <property name="subject" value="{{ suite.subject }}"/>
      <property name="outcome" value="{{ suite.outcome }}"/>
      <property name="scope" value="{{ suite.scope }}"/>
      <property name="caveats" value="{{ join(suite.caveats, " ") }}"/>
    </properties>
    {% for case in suite.cases %}
    <testcase name="{{ case.id }}" classname="{{ case.subject }}" time="{{ case.seconds }}">
      {% if existsIn(case, "element") %}
      <{{ case.element }} message="{{ case.reason }}"/>
      {% endif %}
      <system-out>{{ case.checks }}</system-out>
    </testcase>
    {% endfor %}
    <system-out>{{ suite.outcome }}: {{ suite.scope }}. {{ join(suite.caveats, " ") }}</system-out>
  </testsuite>
  {% endfor %}
</testsuites>
