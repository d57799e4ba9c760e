from django.urls import include, path

from analysis.review import views

app_name = "review"

urlpatterns = [
    path(
        "projects/<int:project_id>/studies/<int:study_id>/review/",
        include(
            [
                path("", views.index, name="index"),
                path("<int:participant_id>/", views.participant, name="participant"),
                path("decide/", views.decide, name="decide"),
                path("payments.csv", views.payment_list, name="payments"),
                path("ids-to-pay.txt", views.ids_to_pay, name="ids_to_pay"),
            ]
        ),
    )
]
