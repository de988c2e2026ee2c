import pytest

from compstat.cli.flag_words import in_flags
from compstat.cli.main import audit


@pytest.mark.parametrize(
    ("python", "shell"),
    [
        (
            'Pass better="higher" or better="lower" (--better).',
            "Pass --better higher or --better lower.",
        ),
        ("Pass n_runs= (--n-runs), or where=.", "Pass --n-runs, or --where."),
        ("With against=[...] (--against NAME, for each).", "With --against NAME, for each."),
        (
            'roles={"Top 1": "metric", "$x": "ignore"}',
            """--role "Top 1=metric" --role '$x=ignore'""",
        ),
        ('Pass the formula "y ~ model + `a b`".', "Pass --formula 'y ~ model + `a b`'."),
    ],
)
def test_keywords_become_flags_that_a_shell_leaves_alone(python, shell):
    assert in_flags(python, audit) == shell


@pytest.mark.parametrize(
    "text",
    [
        'The models are alpha=0.1, alpha=.5 and "design=".',
        'compare(..., metric="slope") tests that.',
        'Pass test="sign".',  # which this command has no flag for
    ],
)
def test_names_calls_and_other_keywords_stay(text):
    assert in_flags(text, audit) == text
