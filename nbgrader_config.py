"""Makes this folder an nbgrader course."""

from autograder.nbgrader_plugins import configure

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "gradcheck"
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "notebooks"
configure(c)
