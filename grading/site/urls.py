from allauth.account import views as allauth
from allauth.socialaccount.providers.openid_connect import views as openid
from django.conf import settings
from django.urls import path

from courses.accounts import campus, own
from courses.accounts import views as accounts
from courses.auditlog import views as auditlog
from courses.materials import views as materials
from courses.providers import views as providers
from courses.rosters import views as rosters
from courses.tasksets import views as tasksets
from grading.api.urls import api_urls
from grading.appeals import views as appeals
from grading.comparing import views as comparing
from grading.exports import views as exports
from grading.gradebook import buttons
from grading.gradebook import views as gradebook
from grading.grades import views as grades
from grading.health import views as health
from grading.home import views as home
from grading.judge import views as judge
from grading.lti import entry
from grading.lti import views as lti
from grading.mail import views as mail
from grading.manual.views import manual
from grading.operations import views as operations
from grading.privacy import views as privacy
from grading.providers import views as models
from grading.publishing import views as publishing
from grading.regrades import views as regrades
from grading.review import screens
from grading.review import views as review
from grading.rubrics import views as rubrics
from grading.submissions import views as submissions
from grading.teams import views as teams
from grading.transcripts import views as transcripts

_CAMPUS = {"provider_id": settings.CAMPUS.id}
_COURSE = "courses/<int:course_id>/"
_VERSION = _COURSE + "task-sets/<int:version_id>/"
_ASSIGNMENT = "assignments/<int:assignment_id>/"
_SUBMISSION = "submissions/<uuid:receipt>/"
_RUN = _SUBMISSION + "runs/<uuid:run_key>/"

urlpatterns = [
    path("", home.home, name="home"),
    path("health/", operations.health, name="site-health"),
    path("manual/<slug:page>.md", manual, name="manual"),
    path("api/v1/", api_urls),
    path("sign-in/", own.sign_in, name="account_login"),
    path("sign-in/campus/", campus.start, _CAMPUS, name="openid_connect_login"),
    path("sign-in/campus/callback/", openid.callback, _CAMPUS, name="openid_connect_callback"),
    path("sign-out/", allauth.logout, name="account_logout"),
    path("password/", allauth.password_change, name="account_change_password"),
    path("password/set/", allauth.password_set, name="account_set_password"),
    path("account/", own.account, name="account"),
    path("account/data.zip", privacy.own_data, name="own-data"),
    path("forgot/", mail.forgot, name="forgot"),
    path("reset/<token>/", accounts.reset, name="reset"),
    path("reset-links/", accounts.reset_links, name="reset-links"),
    path("welcome/<token>/", accounts.first_administrator, name="first-administrator"),
    path("join/", accounts.join_by_code, name="join-by-code"),
    path("join/<token>/", accounts.join, name="join"),
    path("instructors/", accounts.instructors, name="instructors"),
    path("private-addresses/", providers.private_addresses, name="private-addresses"),
    path("personal-data/", privacy.personal_data, name="personal-data"),
    path("platforms/", lti.platforms, name="platforms"),
    path("platforms/<int:platform_id>/", lti.platforms, name="platform"),
    path("lti/keys/", entry.keys, name="lti-keys"),
    path("lti/login/", entry.login, name="lti-login"),
    path("lti/launch/", entry.launch, name="lti-launch"),
    path("lti/choose/", entry.launch, name="lti-choose"),
    path("lti/connect/<uuid:key>/", entry.connect, name="lti-connect"),
    path("lti/enter/<uuid:key>/", entry.enter, name="lti-enter"),
    path("courses/new/", home.new_course, name="new-course"),
    path(_COURSE, home.course_home, name="course"),
    path(_COURSE + "settings/", home.course_settings, name="course-settings"),
    path(_COURSE + "archive/", home.archive, name="archive-course"),
    path(_COURSE + "lms/", lti.lms, name="lms"),
    path(_COURSE + "lms/sync/", lti.sync, name="sync-lms"),
    path(_COURSE + "copy/", home.copy, name="copy-course"),
    path(_COURSE + "view-as/", home.view_as, name="view-as"),
    path(_COURSE + "gradebook/", gradebook.course_gradebook, name="course-gradebook"),
    path(_COURSE + "export/", exports.exports, name="exports"),
    path(_COURSE + "export/<name>", exports.export, name="export"),
    path(_COURSE + "people/", rosters.people, name="people"),
    path(_COURSE + "people/import/<key>/", rosters.roster_preview, name="roster-preview"),
    path(_COURSE + "people/invitations.csv", rosters.invitations, name="invitations"),
    path(_COURSE + "people/invite/", mail.invite, name="email-invitations"),
    path(_COURSE + "people/code/", rosters.join_code, name="join-code"),
    path(_COURSE + "people/<int:membership_id>/", rosters.person, name="person"),
    path(_COURSE + "people/<int:membership_id>/drop/", rosters.drop, name="drop-person"),
    path(_COURSE + "queue/", operations.queue, name="queue"),
    path(_COURSE + "activity/", auditlog.activity, name="activity"),
    path(_COURSE + "models/", models.providers, name="providers"),
    path(_COURSE + "models/new/", providers.new_provider, name="new-provider"),
    path(_COURSE + "models/<int:provider_id>/test/", models.test, name="test-provider"),
    path(_COURSE + "models/<int:provider_id>/", providers.edit_provider, name="provider"),
    path(_COURSE + "task-sets/", tasksets.task_sets, name="task-sets"),
    path(_COURSE + "task-sets/draw/", tasksets.draw, name="draw-task-set"),
    path(_VERSION, tasksets.task_set, name="task-set"),
    path(_VERSION + "tasks.zip", tasksets.archive, name="task-set-archive"),
    path(_VERSION + "tasks/<int:revision_id>/", tasksets.task, name="task-set-task"),
    path(_VERSION + "since/<int:other_id>/", tasksets.compare, name="task-set-changes"),
    path(_COURSE + "assignments/new/", publishing.new_assignment, name="new-assignment"),
    path(_ASSIGNMENT, submissions.assignment_home, name="assignment"),
    path(_ASSIGNMENT + "starter-kit.zip", submissions.kit, name="kit"),
    path(_ASSIGNMENT + "edit/", publishing.edit_assignment, name="edit-assignment"),
    path(_ASSIGNMENT + "materials/", materials.materials, name="materials"),
    path(_ASSIGNMENT + "rubric/", rubrics.edit, name="rubric"),
    path(_ASSIGNMENT + "publishing/", publishing.progress, name="publishing"),
    path(_ASSIGNMENT + "delete/", publishing.delete, name="delete-draft"),
    path(_ASSIGNMENT + "publish/", publishing.publish, name="publish"),
    path(_ASSIGNMENT + "teams/", teams.teams, name="teams"),
    path(_ASSIGNMENT + "team/", teams.own_team, name="own-team"),
    path(_ASSIGNMENT + "gradebook/", gradebook.gradebook, name="gradebook"),
    path(_ASSIGNMENT + "heat-map/", gradebook.heat_map, name="heat-map"),
    path(_ASSIGNMENT + "students/<int:membership_id>/", grades.student, name="student"),
    path(_ASSIGNMENT + "regrades/", regrades.regrades, name="regrades"),
    path(_ASSIGNMENT + "regrades/<int:regrade_id>/", regrades.regrade, name="regrade"),
    path(_ASSIGNMENT + "review/", review.queue, name="review"),
    path(_ASSIGNMENT + "review/next/", review.next_case, name="next-case"),
    path(_ASSIGNMENT + "review/<int:case_id>/", screens.case, name="case"),
    path(_ASSIGNMENT + "review/<int:case_id>/hold/", screens.keep_hold, name="hold"),
    path(_ASSIGNMENT + "comments/", review.revise_comment, name="revise-comment"),
    path(_ASSIGNMENT + "judge/", judge.judge, name="judge"),
    path(_ASSIGNMENT + "health/", health.health, name="health"),
    path(_ASSIGNMENT + "health/<int:revision_id>/", health.task_runs, name="task-runs"),
    path(_ASSIGNMENT + "health/<int:revision_id>/drop/", health.drop, name="drop-and-regrade"),
    path(_ASSIGNMENT + "release/", buttons.release, name="release"),
    path(_ASSIGNMENT + "send/", lti.send, name="send-to-lms"),
    path(_ASSIGNMENT + "reveal/", buttons.reveal, name="reveal"),
    path(_ASSIGNMENT + "withdraw/", buttons.withdraw, name="withdraw"),
    path(_ASSIGNMENT + "run-hidden/", buttons.run_hidden, name="run-hidden"),
    path(_ASSIGNMENT + "control/", operations.control, name="control"),
    path(_SUBMISSION + "cancel/", operations.cancel, name="cancel"),
    path(_SUBMISSION, submissions.submission, name="submission"),
    path(_SUBMISSION + "files.zip", submissions.download, name="submission-files"),
    path(_SUBMISSION + "pick/", grades.pick, name="pick"),
    path(_SUBMISSION + "restore/", regrades.restore, name="restore"),
    path(_SUBMISSION + "compare/", comparing.compare, name="compare"),
    path(_SUBMISSION + "mark/", rubrics.mark, name="mark"),
    path(_SUBMISSION + "source/", transcripts.source, name="source"),
    path(_SUBMISSION + "source/file.pdf", transcripts.pdf, name="pdf"),
    path(_SUBMISSION + "request/", appeals.appeal, name="appeal"),
    path(_RUN, transcripts.run, name="run"),
    path(_RUN + "text/", transcripts.text, name="run-text"),
    path(_RUN + "trials/", transcripts.trials, name="trials"),
    path(_RUN + "cause/", review.own_cause, name="own-cause"),
]
handler500 = operations.server_error
