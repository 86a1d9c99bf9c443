# Keep this file in the course's project, and name it as the CI/CD configuration file of each
# student's project. JUDGE_GIT_URL and COURSE_GIT_URL are CI/CD variables of the group.
grade:
  image: rust:1
  before_script:
    - cargo install --locked --git "$JUDGE_GIT_URL" judge
  script:
    - course=$(mktemp -d)
    - git clone --quiet "$COURSE_GIT_URL" "$course"
    # Without Landlock, programs run as a spare user, who must not be able to reach these.
    - chmod go-rwx "$CI_PROJECT_DIR" "$(command -v judge)"
    - judge grade "$course/cases" --config "$course/judge.toml" -s "$CI_PROJECT_DIR" --junit junit.xml
  artifacts:
    when: always
    reports:
      junit: junit.xml
