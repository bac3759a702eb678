"""The instructor's commands. Each imports what it needs when it runs, so --help is quick."""

import click


@click.command()
@click.argument("lessons", nargs=-1)
@click.option("--check", is_flag=True, help="Write nothing; fail if notebooks/ is out of date.")
@click.option("--no-sandbox", is_flag=True, help="Run the catalogued answers unconfined.")
def build(lessons: tuple[str, ...], check: bool, no_sandbox: bool) -> None:
    """Prove the lessons in solutions/ and write notebooks/."""
    from autograder.build import build
    from autograder.course import Course
    from autograder.sandbox.launcher import Sandbox

    for line in build(Course.here(), list(lessons), Sandbox(enabled=not no_sandbox), check):
        click.echo(line)


COMMANDS = [build]
