description: "Turns a pull request's open review comments into commits on its branch. TEXT is its number: '#34'."
pull_request: revise
steps:
  - id: comments
    from_forge: "{{ input }}"
  - id: build
    tasks: "{{ steps.comments.tasks }}"
    each:
      - id: code
        agent: developer
        prompt: |
          Make the change that this review comment asks for. If it only asks a question, or you think it is
          mistaken, answer `blocked` and say why.
          {% if steps.comments.text %}

          The pull request, as background:

          {{ steps.comments.text | fenced }}
          {% endif %}
        until: [proof, reviews]
