from allauth.account import views as allauth
from django.urls import path

from courses.accounts import views as accounts
from courses.auditlog import views as auditlog
from courses.materials import views as materials
from courses.providers import views as providers
from courses.rosters import views as rosters
from courses.tasksets import views as tasksets
from grading.comparing import views as comparing
from grading.gradebook import views as gradebook
from grading.providers import views as models
from grading.publishing import views as publishing
from grading.review import views as review
from grading.rubrics import views as rubrics
from grading.submissions import views as submissions

_COURSE = "courses/<int:course_id>/"
_ASSIGNMENT = "assignments/<int:assignment_id>/"
_SUBMISSION = "submissions/<uuid:receipt>/"

urlpatterns = [
    path("", rosters.home, name="home"),
    path("sign-in/", allauth.login, name="account_login"),
    path("sign-out/", allauth.logout, name="account_logout"),
    path("password/", allauth.password_change, name="account_change_password"),
    path("welcome/<token>/", accounts.first_administrator, name="first-administrator"),
    path("join/<token>/", accounts.join, name="join"),
    path("instructors/", accounts.instructors, name="instructors"),
    path("private-addresses/", providers.private_addresses, name="private-addresses"),
    path("courses/new/", rosters.new_course, name="new-course"),
    path(_COURSE, rosters.course_home, name="course"),
    path(_COURSE + "people/", rosters.people, name="people"),
    path(_COURSE + "people/<int:membership_id>/drop/", rosters.drop, name="drop-person"),
    path(_COURSE + "activity/", auditlog.activity, name="activity"),
    path(_COURSE + "models/", models.providers, name="providers"),
    path(_COURSE + "models/new/", providers.new_provider, name="new-provider"),
    path(_COURSE + "models/<int:provider_id>/test/", models.test, name="test-provider"),
    path(_COURSE + "models/<int:provider_id>/", providers.edit_provider, name="provider"),
    path(_COURSE + "task-sets/", tasksets.task_sets, name="task-sets"),
    path(_COURSE + "task-sets/example.zip", tasksets.example, name="example-task-set"),
    path(_COURSE + "task-sets/<int:version_id>/", tasksets.task_set, name="task-set"),
    path(_COURSE + "assignments/new/", publishing.new_assignment, name="new-assignment"),
    path(_ASSIGNMENT, submissions.assignment_home, name="assignment"),
    path(_ASSIGNMENT + "starter-kit.zip", submissions.kit, name="kit"),
    path(_ASSIGNMENT + "edit/", publishing.edit_assignment, name="edit-assignment"),
    path(_ASSIGNMENT + "materials/", materials.materials, name="materials"),
    path(_ASSIGNMENT + "rubric/", rubrics.edit, name="rubric"),
    path(_ASSIGNMENT + "publishing/", publishing.progress, name="publishing"),
    path(_ASSIGNMENT + "publish/", publishing.publish, name="publish"),
    path(_ASSIGNMENT + "gradebook/", gradebook.gradebook, name="gradebook"),
    path(_ASSIGNMENT + "release/", gradebook.release, name="release"),
    path(_ASSIGNMENT + "withdraw/", gradebook.withdraw, name="withdraw"),
    path(_ASSIGNMENT + "run-hidden/", gradebook.run_hidden, name="run-hidden"),
    path(_ASSIGNMENT + "retry/", gradebook.retry, name="retry"),
    path(_SUBMISSION, submissions.submission, name="submission"),
    path(_SUBMISSION + "files.zip", submissions.download, name="submission-files"),
    path(_SUBMISSION + "runs/<uuid:run_key>/", review.run, name="run"),
    path(_SUBMISSION + "runs/<uuid:run_key>/decide/", review.decide, name="decide"),
    path(_SUBMISSION + "compare/", comparing.compare, name="compare"),
    path(_SUBMISSION + "mark/", rubrics.mark, name="mark"),
]
