"""How results show themselves in Jupyter."""

from jinja2 import Template

from clfbench.report.terminal import main_rows, remarks
from clfbench.results.results import Results

# The two classes keep MathJax from reading a name such as `$0 to $50` as mathematics.
PAGE = """\
<div class="tex2jax_ignore mathjax_ignore">
<p><strong>{{ results.verdict.headline }}</strong></p>
{% for remark in remarks %}<p>{{ remark }}</p>{% endfor %}
<table>
<thead><tr>{% for cell in rows[0] %}<th>{{ cell }}</th>{% endfor %}</tr></thead>
<tbody>
{% for row in rows[1:] %}<tr><th>{{ row[0] }}</th>{% for cell in row[1:] %}<td>{{ cell }}</td>{% endfor %}</tr>
{% endfor %}</tbody>
</table>
<p>{{ results.verdict.why }}</p>
</div>
"""


def notebook_html(results: Results) -> str:
    return str(
        Template(PAGE, autoescape=True).render(results=results, rows=main_rows(results), remarks=remarks(results))
    )
