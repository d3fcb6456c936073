name: messaging
title: Mail, text and chat messages
language: python
modules: [resend, sendgrid, twilio, slack_sdk, aiosmtplib]
checked: twilio 9.13.0

sends:
  - "resend.{Emails,Batch}.send"
  - SendGridAPIClient.send
  - "twilio.**.{messages,calls}.{create,create_async}"
  - chat_postMessage
  - "*WebhookClient.send"
  - aiosmtplib.send
